//! Runs that are started from a terminal.

use super::project;
use crate::support::terminal::CTRL_C;

const ERASE_ROW: &str = "\r\x1b[1A\x1b[J";

#[test]
fn a_suite_cannot_reach_the_terminal() {
    for reading in [
        "read answer",
        "read answer < /dev/tty",
        "test -t 0 || test -t 1 || test -t 2",
    ] {
        let repo = project(reading);
        let terminal = repo.on_terminal(&["full", "--timeout", "30s"]);
        terminal.types("yes\r");
        terminal.finish().exits(1).never_says("timed out");
    }
}

#[test]
fn ctrl_c_counts_as_one_signal() {
    let repo = project("trap 'sleep 0.2; echo tidied >> $RAN_LOG' TERM; ./linger child & wait");
    let terminal = repo.on_terminal(&["full"]);
    repo.await_file("child");
    terminal.types(CTRL_C);
    terminal.finish().exits(130);
    assert_eq!(repo.logged(), ["tidied"]);
    assert!(!repo.lives("child"));
}

#[test]
fn the_live_display_shows_the_latest_line_and_is_erased() {
    let repo = project("printf 'older\\nstep %s\\n' 7; ./await go");
    let terminal = repo.on_terminal(&["full", "--timeout", "60s"]);
    terminal.shows("shop 0:0").shows("step 7");
    repo.file("go", "");
    let ran = terminal.finish();
    let (_, last) = ran.exits(0).stderr.rsplit_once(ERASE_ROW).unwrap();
    assert!(
        last.starts_with("ran in") && !last.contains("step"),
        "{ran}"
    );
}

#[test]
fn plain_progress_draws_nothing_on_a_terminal() {
    let terminal = project("true").on_terminal(&["full", "--progress", "plain"]);
    terminal
        .finish()
        .says("Running `true` in shop.")
        .never_says("\x1b");
}
