//! `--junit`, `--html`, `--markdown`, `--task-path`, `--github` and `--json`.

use nix::sys::signal::Signal;
use pulldown_cmark::{Event, Options, Parser};
use serde_json::{Value, json};

use crate::support::projects::workspace_of;
use crate::support::{Dir, Ran, sandbox, shop};

const EVERY_FILE: [&str; 6] = [
    "--junit=out/r.xml",
    "--html=out/r.html",
    "--markdown=out/r.md",
    "--json=out/r.json",
    "--task-path=out/task",
    "--github",
];

/// Two failures with one cause, an error, a skip and two passes.
const MIXED: &str = r#"<testsuite name="cart">
  <testcase name="adds" file="cart.js" time="0.25"/>
  <testcase name="removes" file="cart.js" time="1.5"/>
  <testcase name="rounds up" file="cart.js" line="7"><failure message="expected 1 to be 2"/></testcase>
  <testcase name="rounds down" file="cart.js" line="9"><failure message="expected 3 to be 4"/></testcase>
  <testcase name="pays" file="pay.js" line="3"><error message="no card"/></testcase>
  <testcase name="refunds" file="pay.js"><skipped/></testcase>
</testsuite>"#;

const GREEN: &str = r#"<testsuite name="cart"><testcase name="adds"/></testsuite>"#;

/// A repo whose suite reports `xml` and then runs `ending`.
fn reporting(xml: &str, ending: &str) -> Dir {
    let repo = shop();
    let config = format!(
        "command = {}\nreports = ['report.xml']\n",
        json!(format!("cp given report.xml; {ending}"))
    );
    repo.file("given", xml)
        .file("cart.js", "")
        .file("pay.js", "")
        .file("regress.toml", config);
    repo
}

fn write_all(dir: &Dir, args: &[&str]) -> Ran {
    dir.run(
        dir.command(args)
            .args(EVERY_FILE)
            .env("GITHUB_STEP_SUMMARY", dir.path.join("out/summary.md")),
    )
}

fn saved_json(dir: &Dir) -> Value {
    serde_json::from_str(&dir.read("out/r.json")).unwrap()
}

/// The numbers of cases, failures, errors and skips, by a strict parser; the root must claim the same.
#[track_caller]
fn junit_counts(dir: &Dir) -> [usize; 4] {
    let xml = dir.read("out/r.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let counts = ["testcase", "failure", "error", "skipped"].map(|name| {
        document
            .descendants()
            .filter(|node| node.has_tag_name(name))
            .count()
    });
    let claimed = ["tests", "failures", "errors", "skipped"].map(|name| {
        document
            .root_element()
            .attribute(name)
            .unwrap()
            .parse::<usize>()
            .unwrap()
    });
    assert_eq!(counts, claimed);
    counts
}

fn annotations(ran: &Ran) -> Vec<&str> {
    ran.stderr
        .lines()
        .filter(|line| line.trim_start().starts_with("::"))
        .collect()
}

#[track_caller]
fn assert_holds(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let Some((_, after)) = rest.split_once(part) else {
            panic!("{part:?} is missing or out of order in\n{text}")
        };
        rest = after;
    }
}

#[track_caller]
fn assert_not_green(dir: &Dir, title: &str) {
    assert_eq!(junit_counts(dir)[2], 1);
    assert_holds(
        &dir.read("out/r.html"),
        &[&format!(r#"verdict doubt"><h1>{title}<"#)],
    );
    let markdown = dir.read("out/r.md");
    assert!(
        markdown.starts_with(&format!("# Test results: {title}\n")),
        "{markdown}"
    );
    assert_eq!(
        dir.read("out/task/verification/test-suite-results.md"),
        markdown
    );
}

#[test]
fn every_format_tells_the_same_run() {
    let repo = reporting(MIXED, r#"echo ran >> "$RAN_LOG"; exit 1"#);
    write_all(&repo, &["full"])
        .exits(1)
        .prints("Gate result: FAIL")
        .prints("Analysis");
    assert_eq!(repo.logged(), ["ran"]);
    assert_eq!(junit_counts(&repo), [6, 2, 1, 1]);
    assert_eq!(saved_json(&repo)["runs"][0]["metrics"]["total"], 6);
    let markdown = repo.read("out/r.md");
    assert_holds(
        &markdown,
        &[
            "# Test results: Failed",
            "**Status:** `failed`",
            "| shop | FAIL | 6 | 2 | 2 | 1 | 1 | 40% |",
            "`cp given report.xml;",
            "### 1. `rounds up`",
            "unit, 2 tests with one cause",
            "`cart.js:7`",
            "Also: `rounds down`",
            "expected 1 to be 2",
            "### 2. `pays`",
            "**warning** `unexplained-skip`",
        ],
    );
    assert_eq!(
        repo.read("out/task/verification/test-suite-results.md"),
        markdown
    );
    assert_eq!(repo.read("out/summary.md"), markdown);
    let page = repo.read("out/r.html");
    assert_holds(
        &page,
        &[
            "<h1>Failed",
            "<h2>Runs",
            "<h2>Failures",
            "expected 1 to be 2",
            "<h2>Findings",
            "<h2>Slowest",
            "removes",
            "adds",
            "<h2>All tests",
            "<input",
            r##"#failure-2">pays"##,
            "refunds",
        ],
    );
    assert!(!page.contains("http:") && !page.contains("https:") && !page.contains(" src="));
}

#[test]
fn the_junit_file_reads_back_with_the_same_counts() {
    let repo = reporting(MIXED, "exit 1");
    repo.analyse(&["full", "--junit", "out/r.xml"])
        .counts([2, 2, 1, 1]);
    let again = reporting(&repo.read("out/r.xml"), "exit 1").analyse(&["full"]);
    again.counts([2, 2, 1, 1]);
    let failure = again.failure("rounds up");
    assert_eq!(
        [&failure["file"], &failure["line"], &failure["error"]],
        [&json!("cart.js"), &json!(7), &json!("expected 1 to be 2")]
    );
}

#[test]
fn a_healthy_run_is_green_everywhere() {
    let repo = reporting(GREEN, "true");
    let ran = write_all(&repo, &["full", "--strict"]);
    assert_eq!(annotations(ran.exits(0)), [""; 0]);
    assert_eq!(junit_counts(&repo), [1, 0, 0, 0]);
    assert_holds(&repo.read("out/r.md"), &["results: Passed", "`passed`"]);
    assert_holds(&repo.read("out/r.html"), &[r#"verdict good"><h1>Passed"#]);
}

#[test]
fn a_failure_that_no_test_explains_is_still_a_failure() {
    let root = workspace_of(&[
        ("billing", "printf 'disk %s' full; exit 3"),
        ("docs", "true"),
        ("site", ""),
    ]);
    let ran = write_all(&root, &["full"]);
    ran.exits(1)
        .says("::error title=billing failed::")
        .says("%0Adisk full")
        .says("::error title=site failed::");
    assert_eq!(junit_counts(&root), [3, 2, 0, 0]);
    for file in ["out/r.xml", "out/r.md", "out/r.html"] {
        assert_holds(
            &root.read(file),
            &["test counts unknown", "disk full", "No test command"],
        );
    }
    let repo = reporting(GREEN, "exit 1");
    write_all(&repo, &["full"]).exits(1);
    assert_eq!(junit_counts(&repo), [2, 1, 0, 0]);
}

#[test]
fn a_stop_is_written_and_is_not_green() {
    let folder = sandbox();
    write_all(&folder, &["full"])
        .exits(2)
        .says("::error title=regress%3A Stopped::Could not identify");
    assert_not_green(&folder, "Stopped");
    assert_holds(
        &folder.read("out/r.md"),
        &["Could not identify the project root"],
    );
}

#[test]
fn a_subcommand_that_cannot_enter_its_folder_replaces_them_too() {
    for call in [["loop", "--fix", "true"], ["accept", "--plan", "plan.md"]] {
        let repo = reporting(GREEN, "true");
        write_all(&repo, &["full"]).exits(0);
        write_all(&repo, &[&call[..], &["-C", "gone"]].concat()).exits(2);
        assert_not_green(&repo, "Stopped");
    }
}

#[test]
fn a_usage_error_replaces_the_files_of_an_earlier_call() {
    let repo = reporting(GREEN, "true");
    write_all(&repo, &["full"]).exits(0);
    let args = [
        "--bogus",
        "-C",
        "shop",
        "--html",
        "--jobs=0",
        "--markdown",
        "out/r.md",
    ];
    let parent = repo.dir("..");
    parent.run(parent.command(&args).args(EVERY_FILE)).exits(2);
    assert_not_green(&repo, "Stopped");
    assert_eq!(saved_json(&repo)["stop"]["kind"], "usage");
    assert!(!parent.has("out") && !repo.has("--jobs=0"));
}

#[test]
fn a_call_with_no_block_is_not_green() {
    let repo = shop();
    write_all(&repo, &["full:ghost"])
        .exits(3)
        .says("::error title=regress%3A Nothing ran::")
        .never_says("ate result:");
    assert_not_green(&repo, "Nothing ran");
    for file in ["out/r.xml", "out/r.md", "out/r.html"] {
        assert_holds(
            &repo.read(file),
            &["Not run", "full:ghost — repo not found"],
        );
    }
}

#[test]
fn a_suite_that_ran_no_test_is_not_green() {
    let repo = reporting("<testsuite/>", "true");
    write_all(&repo, &["full"])
        .exits(3)
        .says("::error title=no-tests in shop::");
    assert_not_green(&repo, "Nothing ran");
}

#[test]
fn a_refused_pass_is_not_green() {
    let repo = reporting(GREEN, "true");
    write_all(&repo, &["full", "--require-env", "DB_URL"]).exits(4);
    assert_not_green(&repo, "In doubt");
}

#[test]
fn an_interrupt_is_written_and_is_not_green() {
    let root = workspace_of(&[("billing", "true"), ("shop", "./linger started")]);
    let repo = root.dir("shop");
    repo.with_process_tools();
    let call = root.spawn_command(root.command(&["full"]).args(EVERY_FILE));
    repo.await_file("started");
    call.signal(Signal::SIGINT);
    call.wait().exits(130);
    assert_not_green(&root, "Interrupted");
    assert_holds(
        &root.read("out/r.md"),
        &["**Status:** no result", "shop — interrupted"],
    );
}

#[test]
fn a_dry_run_writes_nothing() {
    let repo = reporting(GREEN, "true");
    for (args, code) in [
        (&["full", "--dry-run"][..], 0),
        (&["--dry-run"], 2),
        (&["--bogus", "--dry-run"], 2),
    ] {
        assert_eq!(annotations(write_all(&repo, args).exits(code)), [""; 0]);
        assert!(!repo.has("out"));
    }
}

#[test]
fn a_file_that_cannot_be_written_leaves_the_report_and_the_other_files() {
    for blocked in [
        "out/r.xml",
        "out/r.html",
        "out/r.md",
        "out/summary.md",
        "out/task/verification/test-suite-results.md",
    ] {
        for (ending, gate, code) in [("true", "PASS", 2), ("false", "FAIL", 1)] {
            let repo = reporting(GREEN, ending);
            repo.dir(blocked);
            write_all(&repo, &["full"])
                .exits(code)
                .prints(&format!("Gate result: {gate}"))
                .says(&format!("{blocked}: cannot be written"));
            assert_eq!(saved_json(&repo)["exit_code"], code);
            assert_eq!(std::fs::read_dir(repo.path.join("out")).unwrap().count(), 6);
        }
    }
}

#[test]
fn a_file_past_the_size_limit_of_the_process_leaves_the_old_one_and_no_draft() {
    let repo = shop();
    repo.suite("true").file("out/r.html", "old");
    let script = "ulimit -f 1; exec \"$0\" full --html out/r.html";
    let mut limited = repo.program("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_regress")]);
    repo.run(&mut limited)
        .exits(2)
        .says("r.html: cannot be written");
    assert_eq!(repo.read("out/r.html"), "old");
    assert_eq!(std::fs::read_dir(repo.path.join("out")).unwrap().count(), 1);
}

#[test]
fn annotations_name_the_file_from_the_workspace_once_per_cluster_and_finding() {
    let repo = reporting(&MIXED.replace("pay.js", "a,b 100%.js"), "exit 1");
    let ran = repo.run(
        repo.command(&["full", "--github", "-q"])
            .env("GITHUB_WORKSPACE", repo.path.join("..")),
    );
    let lines = annotations(ran.exits(1));
    assert_eq!(lines.len(), 3, "{ran}");
    assert_holds(
        lines[0],
        &[
            "::error file=shop/cart.js,line=7,title=rounds up (unit%2C 2 tests with one cause)::expected 1 to be 2%0A",
        ],
    );
    assert_holds(lines[1], &["::error file=shop/a%2Cb 100%25.js,line=3,"]);
    assert_holds(
        lines[2],
        &["::warning ", "title=unexplained-skip in shop::"],
    );
    assert!(!ran.stdout.contains("::error"));
    repo.regress(&["full", "--github"])
        .says("::error file=cart.js,line=7,")
        .says("GITHUB_STEP_SUMMARY is not set");
}

#[test]
fn the_step_summary_is_appended_within_the_limit() {
    const LIMIT: usize = 1024 * 1024;
    let case = |number: usize| {
        format!(
            r#"<testcase name="t"><failure message="{}"/></testcase>"#,
            "x".repeat(number + 1)
        )
    };
    let repo = reporting(&(0..300).map(case).collect::<String>(), "exit 1");
    let earlier = "a".repeat(LIMIT - 20_000);
    repo.file("out/summary.md", &earlier);
    write_all(&repo, &["full"]).exits(1);
    let summary = repo.read("out/summary.md");
    assert!(summary.len() <= LIMIT);
    assert_holds(
        summary.strip_prefix(&earlier).unwrap(),
        &[
            "\n# Test results: Failed",
            "### 1.",
            "left out for lack of room",
        ],
    );
    assert_holds(&repo.read("out/r.md"), &["### 300."]);

    repo.file("out/summary.md", "a".repeat(LIMIT));
    write_all(&repo, &["full"]).says("already holds the 1 MiB");
    assert_eq!(repo.read("out/summary.md").len(), LIMIT);
}

#[test]
fn names_and_output_stay_text() {
    const NAME: &str = "::error::</script><script>x</script> ]]> a|b ``` \"&\" [l](u)";
    let name = NAME
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;");
    let xml = format!(
        "<testsuite><testcase name=\"{name}\" file=\"{name}\"><failure>\x1b[31m\0bad\n```\n{name}\n##[error]</failure></testcase></testsuite>"
    );
    let repo = reporting(&xml, "cat output; kill $$");
    repo.file("output", format!("\x1b[31m\0\u{ffff}\n````\n{NAME}\n"));
    let ran = write_all(&repo, &["full"]);
    ran.exits(1).never_says("##[");
    assert_eq!(
        annotations(&ran).len(),
        saved_json(&repo)["issues"].as_array().unwrap().len(),
        "{ran}"
    );
    let [xml, page, markdown] = ["out/r.xml", "out/r.html", "out/r.md"].map(|file| repo.read(file));
    for text in [&xml, &page, &markdown, &ran.stderr] {
        assert!(!text.contains(['\0', '\x1b']), "{text}");
    }
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert!(
        document
            .descendants()
            .any(|node| node.attribute("name") == Some(NAME))
    );
    assert_eq!(
        ["<script", "</script"].map(|tag| page.matches(tag).count()),
        [1, 1]
    );
    assert_holds(&page, &["&lt;script&gt;x&lt;/script&gt; ]]&gt; a|b"]);
    assert!(
        !markdown
            .lines()
            .any(|line| line.trim_start().starts_with("::"))
    );
    let events: Vec<Event> = Parser::new_ext(&markdown, Options::ENABLE_TABLES).collect();
    assert!(
        !events
            .iter()
            .any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))),
        "{markdown}"
    );
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::Code(code) if code.ends_with(&NAME[1..])))
    );
}

#[test]
fn real_results_fit_the_published_schema() {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    let schema = serde_json::from_str(include_str!("../../docs/result.schema.json")).unwrap();
    compiler.add_resource("result.json", schema).unwrap();
    let schema = compiler.compile("result.json", &mut schemas).unwrap();

    let (green, red) = (reporting(GREEN, "true"), reporting(MIXED, "exit 1"));
    let printed = |dir: &Dir, args: &[&str], code| {
        dir.run(dir.command(args).arg("--format=json"))
            .exits(code)
            .json()
    };
    let mut results = [
        printed(&green, &["full"], 0),
        printed(&red, &["full"], 1),
        printed(&red, &["full", "--analyze"], 1),
        printed(&red, &["full", "--dry-run"], 0),
        printed(&red, &["full", "--dry-run", "--analyze"], 0),
        printed(&red, &["full:ghost"], 3),
        printed(&red, &["--bogus"], 2),
        sandbox().analyse(&["full"]).json,
        workspace_of(&[("billing", "false"), ("site", "")])
            .analyse(&["full"])
            .json,
        red.analyse(&["full"]).json,
    ];
    for result in &mut results {
        if let Err(error) = schemas.validate(result, schema) {
            panic!("{error:#}\n{result:#}");
        }
        result["outcome"] = json!("GREEN");
        assert!(schemas.validate(result, schema).is_err());
    }
}
