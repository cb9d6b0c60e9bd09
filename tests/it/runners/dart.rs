//! `dart test` and `flutter test`. A script stands in for both, with reports in the form that their test package writes.

use serde_json::{Value, json};

use crate::support::{Dir, shop};

/// Logs its arguments, and copies the prepared report to where it is asked for.
const PROGRAM: &str = r#"words=
for word; do
  case $word in --file-reporter=json:*) cp report.jsonl "${word#*:}" ;; *) words="$words $word" ;; esac
done
printf '%s\n' "${words# }" >>"$RAN_LOG"
! grep -q '"success":false' report.jsonl"#;

const FLUTTER: &str = "environment:\n  sdk: ^3.5.0\ndependencies:\n  flutter:\n    sdk: flutter\n";

const CART: &str = "test/cart_test.dart";

fn project(manifest: &str) -> Dir {
    let shop = shop();
    shop.file("pubspec.yaml", manifest)
        .file(CART, "void main() {\n  test('pays', pay);\n  check();\n}\n")
        .file("test/stock_test.dart", "void main() {}\n");
    for program in ["dart", "flutter"] {
        shop.stand_in(program, PROGRAM);
    }
    shop
}

fn start(id: u64, name: &str, groups: &[u64]) -> Value {
    let test = json!({"id": id, "name": name, "suiteID": 0, "groupIDs": groups, "line": 2});
    json!({"type": "testStart", "test": test, "time": 1})
}

fn end(id: u64, result: &str) -> Value {
    json!({"type": "testDone", "testID": id, "result": result, "skipped": false, "time": 5})
}

fn print(id: u64, message: &str) -> Value {
    json!({"type": "print", "testID": id, "message": message})
}

fn error(id: u64, error: &str) -> Value {
    let (stack, is_failure) = (format!("{CART} 3:3  main"), error.starts_with("Expected"));
    json!({"type": "error", "testID": id, "error": error, "stackTrace": stack, "isFailure": is_failure})
}

fn passed(id: u64, name: &str) -> Vec<Value> {
    vec![start(id, name, &[2]), end(id, "success")]
}

fn skipped(id: u64, name: &str, reason: &str) -> Vec<Value> {
    let mut end = end(id, "success");
    end["skipped"] = true.into();
    let reason = print(id, &format!("Skip: {reason}"));
    vec![start(id, name, &[2]), reason, end]
}

/// The report on one file, which loads and declares `count` tests.
fn report(shop: &Dir, count: usize, events: &[Vec<Value>], success: Option<bool>) {
    let loading = [
        json!({"type": "suite", "suite": {"id": 0, "platform": "vm", "path": CART}}),
        start(1, &format!("loading {CART}"), &[]),
        end(1, "success"),
        json!({"type": "group", "group": {"id": 2, "parentID": null, "testCount": count}}),
    ];
    let done = success.map(|it| json!({"type": "done", "success": it}));
    let lines =
        (loading.iter().chain(events.iter().flatten()).chain(&done)).map(|it| format!("{it}\n"));
    shop.file("report.jsonl", String::from_iter(lines));
}

#[test]
fn results_are_read_and_a_failure_can_be_rerun() {
    let shop = project("name: shop");
    let events = [
        passed(3, "(setUpAll)"),
        vec![
            start(4, "pays (cash)", &[2]),
            error(4, "Expected: <2>"),
            end(4, "failure"),
        ],
        vec![
            start(5, "retries", &[2]),
            error(5, "Bad state"),
            end(5, "success"),
        ],
        passed(6, "ends too soon"),
        vec![error(6, "Bad state: closed")],
        skipped(7, "waits", "no bank"),
    ];
    report(&shop, 4, &events, Some(false));
    let analysed = shop.analyse(&["full"]);
    analysed
        .counts([1, 1, 1, 1])
        .does_not_find("unexplained-skip")
        .fails_at("pays (cash)", "test/cart_test.dart:2", "Expected: <2>");
    assert_eq!(analysed.failure("pays")["frame"], "test/cart_test.dart:3");
    assert_eq!(
        shop.logged_by_rerun(&analysed, "pays"),
        [r"test --name ^pays \(cash\)$ test/cart_test.dart"]
    );
}

#[test]
fn a_widget_test_fails_with_what_flutter_printed() {
    let shop = project(FLUTTER);
    let printed = format!(
        "══╡ EXCEPTION CAUGHT BY FLUTTER TEST FRAMEWORK ╞══\nThe following TestFailure was thrown running a test:\n\
        Expected: one button\n\nWhen the exception was thrown, this was the stack:\n#4 main (file://{}/{CART}:3:3)",
        shop.path.display()
    );
    let failure = error(
        3,
        "Test failed. See exception logs above.\nThe test description was: pays",
    );
    let events = vec![
        start(3, "pays", &[2]),
        print(3, &printed),
        failure,
        end(3, "error"),
    ];
    report(&shop, 1, &[events], Some(false));
    let analysed = shop.analyse(&["full"]);
    analysed
        .counts([0, 1, 0, 0])
        .fails_at("pays", "test/cart_test.dart:2", "Expected: one button");
    analysed.ran.says("flutter test");
}

#[test]
fn a_file_or_a_name_runs_alone() {
    let shop = project(FLUTTER);
    shop.suite("flutter test --coverage test");
    report(&shop, 1, &[passed(3, "pays")], Some(true));
    for (args, words) in [
        (&[CART][..], "test --coverage test/cart_test.dart"),
        (&["-k", "pays"], "test --coverage test --plain-name=pays"),
    ] {
        let (ran, logged) = shop.logging(|| shop.regress(args));
        ran.exits(0);
        assert_eq!(logged, [words]);
    }
}

#[test]
fn a_solo_test_and_an_early_exit_are_no_pass() {
    let shop = project("name: shop");
    let events = [
        passed(3, "pays"),
        skipped(4, "sums", r#"does not have "solo""#),
    ];
    report(&shop, 2, &events, Some(true));
    shop.analyse(&["full"]).finds("focused", "critical");
    report(&shop, 2, &events[..1], None);
    let ran = shop.regress(&["full"]);
    ran.exits(1).prints_text("never finished its report");
}

#[test]
fn a_report_of_the_projects_own_is_read_and_kept() {
    let shop = project("name: shop");
    report(&shop, 1, &[passed(3, "pays")], Some(true));
    shop.suite("dart test --file-reporter=json:own.jsonl");
    shop.analyse(&["full"]).counts([1, 0, 0, 0]);
    assert!(shop.has("own.jsonl"));
}

#[test]
fn a_flutter_that_may_lack_the_option_is_not_given_it() {
    let shop = project(&FLUTTER.replace("^3.5.0", "'>=2.12.0 <3.0.0'"));
    shop.stand_in("flutter", r#"test "$*" = test"#);
    shop.regress(&["full"]).exits(0);
}
