//! Reading `regress.toml`.

use crate::support::inputs::saved_every_way;
use crate::support::shop;

const CLEAN: &str = r#"# The suite.
command = 'echo "$Mode $PORT $DEBUG $RATIO ${PWD##*/}" >> "$RAN_LOG"'
dir = "apps/web"
timeout = "10m"

[env]
Mode = "ci run"
PORT = 8080
DEBUG = true
RATIO = 1.10
"#;

#[test]
fn it_reads_the_same_however_it_was_saved_or_typed() {
    let typed = [
        (
            "capitals",
            CLEAN
                .replace("command", "Command")
                .replace("dir =", "DIR =")
                .replace("[env]", "[ENV]"),
        ),
        (
            "spaces",
            CLEAN
                .replace("[env]", "[ env ]")
                .replace("\"apps/web\"", "\" apps/web/ \""),
        ),
        ("pasted command", CLEAN.replace("echo ", "echo\u{a0}")),
        ("backslash", CLEAN.replace("\"apps/web\"", r"'.\apps\web'")),
        ("seconds", CLEAN.replace("\"10m\"", "600")),
        ("no limit", CLEAN.replace("\"10m\"", "0")),
    ];
    let saved = saved_every_way(CLEAN).into_iter();
    let repo = shop();
    repo.dir("apps/web");
    for (runs, (way, content)) in saved
        .chain(typed.map(|(way, text)| (way, text.into())))
        .enumerate()
    {
        repo.file("regress.toml", content)
            .regress(&["full"])
            .exits(0);
        assert_eq!(
            repo.logged(),
            vec!["ci run 8080 true 1.10 web"; runs + 1],
            "{way}"
        );
    }
}

#[test]
fn a_fault_stops_the_call_at_its_line() {
    let repo = shop();
    for (text, line, message) in [
        (
            "comand = 'x'",
            2,
            "unknown key `comand`. Did you mean `command`?",
        ),
        ("cmd = 'x'", 2, "Did you mean `command`?"),
        ("test_command = 'x'", 2, "Did you mean `command`?"),
        ("[environment]\nA = 1", 2, "Did you mean `env`?"),
        ("colour = 1", 2, "The keys are `command`, `dir`"),
        ("[workspace]\nrepo = ['a']", 3, "Did you mean `repos`?"),
        ("[workspace]\ntimeout = 1", 3, "other keys go above"),
        ("[env]\ncommand = 'x'", 3, "Move the line above `[env]`"),
        ("command = ''", 2, "`command` is empty"),
        ("command = ' '", 2, "`command` is empty"),
        ("command = ['npm', 'test']", 2, "must be text in quotes"),
        ("command = true", 2, "must be text in quotes"),
        ("command = npm test", 2, "invalid TOML"),
        ("command = “npm test”", 2, "straight quotes"),
        ("command = \"a\\u0000b\"", 2, "NUL"),
        ("command = 'a'\nCOMMAND = 'b'", 3, "given twice"),
        ("timeout = 'soon'", 2, "`soon` is not a duration"),
        ("timeout = -1", 2, "not a duration"),
        ("env = 'A=1'", 2, "must be a table"),
        ("[env]\nA = [1]", 3, "must be a single value"),
        ("[env]\n'A=B' = 1", 3, "not a variable name"),
        ("[workspace]\nrepos = 'a'", 3, "must be a list"),
        ("[workspace]\nrepos = []", 3, "is empty"),
        (
            "[workspace]\nrepos = [\n'a',\n'/b']",
            5,
            "not a relative path",
        ),
    ] {
        repo.file("regress.toml", format!("# Settings\n{text}\n"));
        repo.regress(&["full"])
            .exits(2)
            .says(&format!("regress.toml:{line}: "))
            .says(message);
    }
}

#[test]
fn limits_give_a_quick_error() {
    shop()
        .fifo("regress.toml")
        .regress(&["full"])
        .exits(2)
        .says("regress.toml: is not a regular file");
    shop()
        .oversized("regress.toml")
        .regress(&["full"])
        .exits(2)
        .says("regress.toml: is larger than the limit of 8 MiB");
    for nested in [
        format!("a = {}", "[".repeat(100_000)),
        format!("{}a = 1", "a.".repeat(100_000)),
    ] {
        shop()
            .file("regress.toml", nested)
            .regress(&["full"])
            .exits(2)
            .says("regress.toml:1: ");
    }
}

#[test]
fn an_old_encoding_stops_the_call_here_but_not_in_a_makefile() {
    let repo = shop();
    repo.file("Makefile", b"# \xA9 us\ntest:\n\tpytest\n");
    repo.regress(&["full", "--dry-run"])
        .exits(0)
        .prints("Command: make test");
    repo.file("regress.toml", b"command = 'echo caf\xE9'\n");
    repo.regress(&["full"]).exits(2).says(
        "regress.toml:1: is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8.",
    );
}
