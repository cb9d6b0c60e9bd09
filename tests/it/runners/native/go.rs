//! `go test`.

use super::*;
use crate::support::shop;

fn module() -> Dir {
    let shop = shop();
    shop.file("go.mod", "module example.com/shop\n\ngo 1.21\n").file(
        "ran/ran.go",
        "package ran\nimport \"os\"\nfunc Log(name string) {\n\
         f, _ := os.OpenFile(os.Getenv(\"RAN_LOG\"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)\nf.WriteString(name + \"\\n\")\n}\n",
    );
    shop
}

/// `body` starts on line 3.
fn tests(dir: &Dir, file: &str, imports: &str, body: &str) {
    dir.file(
        file,
        format!("package p\nimport (\"testing\"; \"example.com/shop/ran\"; {imports})\n{body}"),
    );
}

fn logs(name: &str, text: &str) -> String {
    format!("func {name}(t *testing.T) {{ ran.Log(\"{text}\") }}\n")
}

#[test]
#[ignore = "needs go"]
fn a_file_runs_by_its_test_names_and_no_namesake_does() {
    let shop = module();
    let others = "func Example() {\nran.Log(\"example\")\n// Output:\n}\n\
                  func FuzzPay(f *testing.F) { f.Add(1); f.Fuzz(func(*testing.T, int) { ran.Log(\"seed\") }) }\n\
                  /*\nfunc TestPayTwice(t *testing.T) {}\n*/\n";
    tests(
        &shop,
        "pay/a_test.go",
        "",
        &(logs("TestPay", "pay") + others),
    );
    tests(
        &shop,
        "pay/data_test.go",
        "",
        &logs("TestPayTwice", "twice"),
    );
    tests(&shop, "cart/a_test.go", "", &logs("TestCart", "cart"));
    tests(&shop, "cart/b_test.go", "", &logs("TestPay", "namesake"));
    shop.file("cart/helper_test.go", "package p\n");
    let selected = [whole("pay/a_test.go"), whole("cart/a_test.go")];
    for command in [
        "go test ./...",
        "go test -v -run Twice ./cart ./pay -timeout 1m",
        "go test -test.run Twice --parallel 2 ./...",
    ] {
        runs_exactly(
            &shop,
            command,
            &selected,
            &["cart", "example", "pay", "seed"],
        );
    }
    runs_exactly(
        &shop,
        "go test -C pay",
        &[named(
            "pay/a_test.go",
            "embedded",
            "TestPay",
            Some("-run '^TestPay$'"),
        )],
        &["pay"],
    );
    let by_package = named("pay/a_test.go", "embedded", "TestPay", Some("./pay"));
    runs_exactly(&shop, "go test ./...", &[by_package], &["pay"]);
    matches_nothing(&shop, "go test ./...", whole("cart/helper_test.go"));
}

#[test]
#[ignore = "needs go"]
fn the_folder_option_stays_first_in_every_spelling() {
    let shop = module();
    let source = "package pay\nimport \"testing\"\nfunc TestPay(t *testing.T) {}\n";
    shop.file("pay/a_test.go", source);
    for command in ["go test -C pay", "go test -C=pay", "go test --C pay"] {
        let analysed = shop.suite(command).analyse(&["full"]);
        analysed.counts([1, 0, 0, 0]).ran.exits(0);
    }
}

#[test]
#[ignore = "needs go"]
fn results_are_read_and_the_output_stays_gos_own() {
    let shop = module();
    let body = "func TestPasses(t *testing.T) { ran.Log(\"passes\"); t.Log(\"chatter\") }\n\
                func TestPay(t *testing.T) {\n\
                t.Run(\"in full\", func(t *testing.T) { ran.Log(\"full\"); t.Errorf(\"got %d, want 2\", 1) })\n\
                t.Run(\"in full twice\", func(t *testing.T) { ran.Log(\"twice\") })\n}\n\
                func TestSkipped(t *testing.T) { t.Skip(\"later\") }\n";
    tests(&shop, "pay/a_test.go", "", body);
    for command in every_way(&shop, "go test ./...") {
        let run = shop.suite(command).analyse(&["full", "--tail", "40"]);
        run.counts([2, 2, 0, 1]).does_not_find("unexplained-skip");
        run.ran
            .never_says("\"Action\"")
            .never_says("=== RUN")
            .never_says("chatter");
        assert!(
            run.ran.stdout.contains("--- FAIL: TestPay/in_full"),
            "{}",
            run.ran
        );
        assert!(
            run.tests()
                .contains(&"pass pay/a_test.go: TestPasses".to_owned())
        );
        is_at(run.failure("in_full"), "pay/a_test.go", 4, "got 1, want 2");
        assert_eq!(run.failure("in_full")["frame"], "pay/a_test.go:5");
        assert_eq!(
            run.failure("in_full")["cluster"],
            run.failure("TestPay")["cluster"]
        );
        assert_eq!(rerun(&shop, run.failure("in_full")), ["full"]);
    }
}

#[test]
#[ignore = "needs go"]
fn the_projects_flags_and_json_stay_and_a_replay_is_noticed() {
    let shop = module();
    tests(&shop, "a_test.go", "", &logs("TestPlain", "plain"));
    shop.file("b_test.go", "//go:build extra\n\npackage p\nimport \"testing\"\nfunc TestExtra(t *testing.T) { t.Fail() }\n");
    undisturbed(&shop, "go test -count=1 .", &[("GOFLAGS", "-tags=extra")]).counts([1, 1, 0, 0]);
    undisturbed(&shop, "GOFLAGS=-count=1 go test -json . > own.json", &[]).counts([1, 0, 0, 0]);
    assert!(
        shop.read("own.json")
            .lines()
            .all(|line| line.starts_with('{'))
    );

    shop.file(
        "quiet/a_test.go",
        "package p\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n",
    );
    analysed(&shop, "go test ./quiet && go test ./quiet")
        .counts([2, 0, 0, 0])
        .does_not_find("cached");
    shop.analyse(&["full", "--allow", "cached"])
        .counts([2, 0, 0, 0])
        .finds("cached", "warning");
    shop.run(
        shop.program("go")
            .args(["env", "-w", "GOFLAGS=-tags=extra"]),
    )
    .exits(0);
    undisturbed(&shop, "go test -count=1 .", &[]).counts([1, 1, 0, 0]);
}

#[test]
#[ignore = "needs go"]
fn failures_that_go_hides_or_that_precede_the_tests_are_found() {
    let shop = module();
    let run = |imports: &str, body: &str| {
        tests(
            &shop,
            "a_test.go",
            imports,
            &(logs("TestFirst", "first") + body),
        );
        analysed(&shop, "go test ./...")
    };
    run("\"os\"", "func TestMain(m *testing.M) { m.Run(); os.Exit(0) }\nfunc TestB(t *testing.T) { t.Fail() }\n").finds("failures-with-exit-zero", "critical");
    run(
        "\"syscall\"",
        "func TestB(t *testing.T) { syscall.Exit(0) }\n",
    )
    .finds("aborted", "critical")
    .counts([1, 0, 0, 0]);
    is_at(
        run("", "func TestB(t *testing.T) { panic(\"no till\") }\n")
            .counts([1, 1, 0, 0])
            .failure("TestB"),
        "a_test.go",
        4,
        "panic: no till",
    );
    is_at(
        run("", "var _ = absent\n").counts([0, 0, 1, 0]).failure(""),
        "a_test.go",
        4,
        "undefined: absent",
    );
}

#[test]
fn a_go_that_gives_no_events_has_unknown_results() {
    let shop = module();
    shop.script("bin/go", "echo ok").suite("go test ./...");
    let path = format!("{}:/usr/bin:/bin", shop.path.join("bin").display());
    shop.analyse_with(&["full"], &[("PATH", &path)])
        .finds("results-unavailable", "warning")
        .does_not_find("aborted");
}

#[test]
#[ignore = "needs go"]
fn no_pass_is_replayed_however_go_is_started() {
    let shop = module();
    // Go's cache does not see what a test's child process does.
    let body = "func TestA(t *testing.T) { _ = ran.Log; exec.Command(\"sh\", \"-c\", \"echo ran >> $RAN_LOG\").Run() }\n";
    tests(&shop, "a_test.go", "\"os/exec\"", body);
    let by_path = "\"$(go env GOROOT)/bin/go\" test ./...";
    for command in every_way(&shop, "go test ./...")
        .into_iter()
        .chain([by_path; 2])
    {
        let (ran, logged) = logging(&shop, || shop.regress(&["full", "--command", command]));
        ran.exits(0);
        assert_eq!(logged, ["ran"], "{command}");
    }
}
