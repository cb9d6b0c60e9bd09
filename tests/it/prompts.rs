//! The questions, on a pseudo-terminal.

use nix::sys::signal::Signal;

use crate::support::projects::LOG_FOLDER;
use crate::support::terminal::{CTRL_C, DOWN, ENTER, Terminal};
use crate::support::{Dir, sandbox, shop};

fn mode_question(args: &[&str]) -> (Dir, Terminal) {
    let shop = shop();
    let terminal = shop.suite(LOG_FOLDER).on_terminal(args);
    terminal
        .shows("Run the full suite or a specific scope?")
        .shows("Full suite (Recommended) — Run every test.")
        .shows("Scoped to specific domain(s)/use-case(s) — Focus on the flows you're actively touching.")
        .awaits_key();
    (shop, terminal)
}

#[test]
fn enter_takes_the_full_suite() {
    let (shop, terminal) = mode_question(&[]);
    terminal.types(ENTER);
    assert!(
        terminal
            .finish()
            .exits(0)
            .stdout
            .starts_with("Mode: Full suite\n")
    );
    assert_eq!(shop.logged(), ["shop"]);
}

#[test]
fn choosing_scoped_stops_where_there_is_no_strategy() {
    let (shop, terminal) = mode_question(&["UC-08"]);
    terminal
        .shows("not recognized")
        .types(DOWN)
        .shows("> Scoped")
        .types(ENTER);
    terminal
        .finish()
        .exits(2)
        .says("Scoped mode isn't available");
    assert!(shop.logged().is_empty());
}

#[test]
fn leaving_the_question_runs_nothing() {
    for (key, code, outcome) in [("q", 2, "STOPPED"), (CTRL_C, 130, "INTERRUPTED")] {
        let (shop, terminal) = mode_question(&["--format", "json"]);
        terminal.types(key);
        assert_eq!(terminal.finish().exits(code).json()["outcome"], outcome);
        assert!(shop.logged().is_empty());
    }
}

#[test]
fn a_signal_ends_the_question_and_restores_the_terminal() {
    let (_shop, terminal) = mode_question(&[]);
    terminal.signal(Signal::SIGTERM);
    terminal.finish().exits(143);
}

#[test]
fn one_of_several_clones_is_picked_before_the_mode() {
    let root = sandbox();
    root.repo("alpha").suite(LOG_FOLDER);
    root.repo("beta").suite(LOG_FOLDER);
    let terminal = root.on_terminal(&[]);
    terminal
        .shows("Which repo")
        .awaits_key()
        .types(DOWN)
        .shows("> beta")
        .types(ENTER);
    terminal.shows("Run every test.").types(ENTER);
    terminal
        .finish()
        .exits(0)
        .prints("Repo: beta")
        .never_says("Workspace:");
    assert_eq!(root.logged(), ["beta"]);
}

#[test]
fn a_typed_command_runs_and_comes_with_the_line_that_keeps_it() {
    let shop = shop();
    let terminal = shop.on_terminal(&["full", "--format", "json"]);
    terminal
        .shows("Could not find a full-suite test command for `shop`.")
        .shows("Test command");
    terminal.types(LOG_FOLDER).types(ENTER);
    let ran = terminal.finish();
    assert_eq!(ran.exits(0).json()["runs"][0]["source"], "prompt");
    assert!(!shop.has("regress.toml"));

    let (_, line) = ran
        .stderr
        .split_once("put this line in regress.toml: ")
        .unwrap();
    shop.file("regress.toml", line.lines().next().unwrap())
        .regress(&["full"])
        .exits(0);
    assert_eq!(shop.logged(), ["shop", "shop"]);
}

#[test]
fn no_typed_command_is_no_pass() {
    for (keys, code) in [("  \r", 2), ("\x04", 2), (CTRL_C, 130)] {
        let terminal = shop().on_terminal(&["full"]);
        terminal.shows("Test command").types(keys);
        terminal.finish().exits(code).never_says("ate result:");
    }
}

#[test]
fn a_question_needs_both_streams_on_the_terminal() {
    let shop = shop();
    for redirection in ["</dev/null", "2>/dev/null"] {
        let mut shell = shop.program("sh");
        shell.args([
            "-c",
            &format!("\"$0\" {redirection}"),
            env!("CARGO_BIN_EXE_regress"),
        ]);
        Terminal::start(&shop, shell).finish().exits(2);
    }
}

#[test]
fn a_terminal_gets_colour_unless_it_is_turned_off() {
    let shop = shop();
    for (choice, no_color, colored) in [
        ("auto", "", true),
        ("auto", "1", false),
        ("never", "", false),
    ] {
        let mut command = shop.command(&["full:shop", "UC-1", "--autopilot", "--color", choice]);
        command.env("NO_COLOR", no_color);
        let ran = Terminal::start(&shop, command).finish();
        assert_eq!(ran.stderr.contains("\x1b[33mwarning:"), colored, "{ran}");
    }
}
