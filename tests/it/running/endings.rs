//! Exits, leftovers, timeouts, the deadline and signals.

use nix::sys::signal::Signal;

use super::{project, workspace};

#[test]
fn a_command_that_is_commented_out_fails() {
    let ran = project("# npm test").regress(&["full"]);
    assert!(ran.exits(1).stdout.contains("only a comment"), "{ran}");
}

#[test]
fn death_by_a_signal_fails() {
    let repo = project("kill -USR1 $$");
    let json = repo.regress(&["full", "--format", "json"]).exits(1).json();
    assert_eq!(json["runs"][0]["signal"], Signal::SIGUSR1 as i32);
    assert!(json["runs"][0]["exit_code"].is_null());
}

#[test]
fn a_command_that_cannot_start_fails_and_the_next_still_runs() {
    let root = workspace(&[("api", "true"), ("web", "echo web >> $RAN_LOG")]);
    // No system takes a variable this long.
    let huge = "x".repeat(3 << 20);
    root.file(
        "api/regress.toml",
        format!("command = 'true'\n[env]\nHUGE = '{huge}'\n"),
    );
    let ran = root.regress(&["full"]);
    assert!(ran.exits(1).stdout.contains("too long"), "{ran}");
    assert_eq!(root.logged(), ["web"]);
}

#[test]
fn a_suite_that_signals_its_group_hits_only_itself() {
    project("kill -KILL 0")
        .regress(&["full"])
        .exits(1)
        .prints("Gate result: FAIL");
}

#[test]
fn a_suite_that_kills_its_supervisor_fails_and_is_ended() {
    let repo = project("./linger child & ./await child; kill -KILL $PPID; wait");
    repo.regress(&["full"]).exits(1).prints("Gate result: FAIL");
    crate::support::wait_until("the child is gone", || !repo.lives("child"));
}

#[test]
fn a_suite_that_turns_on_its_supervisor_at_once_runs_once_and_the_call_ends() {
    for signal in ["KILL", "STOP"] {
        let repo = project("./turn");
        let script = format!("echo ran >> $RAN_LOG; kill -{signal} $PPID; exit 1");
        repo.script("turn", &script);
        repo.regress(&["full", "--timeout", "2s"]).exits(1);
        assert_eq!(repo.logged(), ["ran"]);
    }
}

#[test]
fn a_child_that_keeps_the_pipe_open_is_ended_with_a_note() {
    let repo = project("./linger child & ./await child");
    repo.spawn(&["full"])
        .wait_unread()
        .exits(0)
        .says("ended 1 process that the suite left running");
    assert!(!repo.lives("child"));
}

#[test]
fn a_leftover_that_ignores_term_is_killed_and_the_verdict_stands() {
    let repo = project("trap '' TERM; ./linger child & ./await child");
    repo.spawn(&["full", "--timeout", "4s"])
        .wait_unread()
        .exits(0);
    assert!(!repo.lives("child"));
}

#[test]
fn a_tidy_suite_gets_no_note() {
    project("true & wait")
        .regress(&["full"])
        .exits(0)
        .never_says("left running");
}

#[test]
fn a_suite_that_closes_its_output_is_still_awaited() {
    project("exec >&- 2>&-; sleep 0.2; exit 3")
        .regress(&["full"])
        .exits(1);
}

#[test]
fn a_timeout_fails_even_if_the_suite_answers_with_exit_0() {
    let repo = project("trap 'echo tidied; exit 0' TERM; ./linger child & wait");
    let ran = repo.regress(&["full", "--timeout", "2s", "--format", "json"]);
    let run = &ran.exits(1).json()["runs"][0];
    assert_eq!(run["timed_out"], true);
    assert!(run["output_tail"].as_str().unwrap().contains("tidied"));
    assert!(!repo.lives("child"));
}

#[test]
fn a_suite_that_ignores_term_is_killed() {
    let repo = project("trap '' TERM; (./linger grandchild; :) & wait");
    repo.spawn(&["full", "--timeout", "2s"])
        .wait_unread()
        .exits(1);
    assert!(!repo.lives("grandchild"));
}

#[test]
fn a_stopped_suite_gets_to_act_on_term() {
    let repo = project("trap 'echo tidied >> $RAN_LOG; exit' TERM; kill -STOP $$");
    repo.regress(&["full", "--timeout", "2s"]).exits(1);
    assert_eq!(repo.logged(), ["tidied"]);
}

#[test]
fn the_option_beats_the_configured_timeout_and_zero_means_none() {
    let repo = project("");
    repo.file("regress.toml", "command = 'sleep 0.5'\ntimeout = '50ms'\n");
    repo.regress(&["full"]).exits(1);
    repo.regress(&["full", "--timeout", "0"]).exits(0);
}

#[test]
fn the_deadline_fails_the_current_run_and_starts_no_other() {
    let root = workspace(&[("api", "./linger suite"), ("web", "echo web >> $RAN_LOG")]);
    let ran = root.regress(&["full", "--deadline", "2s", "--format", "json"]);
    let json = ran.exits(1).says("The --deadline has passed").json();
    assert_eq!(json["runs"][0]["timed_out"], true);
    assert_eq!(json["not_run"][0]["repo"], "web");
    assert_eq!(json["not_run"][0]["reason"], "interrupted");
    assert!(root.logged().is_empty());
}

#[test]
fn each_signal_ends_the_tree_and_sets_the_exit_code() {
    for signal in [
        Signal::SIGINT,
        Signal::SIGTERM,
        Signal::SIGHUP,
        Signal::SIGQUIT,
    ] {
        let repo = project("trap 'exit 0' TERM; (./linger grandchild; :) & wait");
        let call = repo.spawn(&["full"]);
        repo.await_file("grandchild");
        call.signal(signal);
        call.wait_unread()
            .exits(128 + signal as i32)
            .prints("Not run: shop — interrupted")
            .never_says("ate result:");
        assert!(!repo.lives("grandchild"));
    }
}

#[test]
fn an_interrupt_reports_what_finished_and_shows_the_killed_tail() {
    let root = workspace(&[
        ("api", "true"),
        ("db", "printf 'half%s\\n' way; ./linger suite"),
        ("web", "echo web >> $RAN_LOG"),
    ]);
    let call = root.spawn(&["full"]);
    root.await_file("db/suite");
    call.signal(Signal::SIGINT);
    call.wait()
        .exits(130)
        .prints("Gate result: PASS")
        .prints("Not run: db — interrupted; web — interrupted")
        .says("  | halfway")
        .never_says("Overall");
    assert!(root.logged().is_empty());
}

#[test]
fn a_second_signal_kills_at_once() {
    // Given the whole grace period, this suite would log.
    let repo =
        project("trap 'touch asked; sleep 4; echo late >> $RAN_LOG' TERM; ./linger child & wait");
    let call = repo.spawn(&["full"]);
    repo.await_file("child");
    call.signal(Signal::SIGINT);
    repo.await_file("asked");
    call.signal(Signal::SIGTERM);
    call.wait().exits(130).prints("Not run: shop — interrupted");
    assert!(repo.logged().is_empty());
}

#[test]
fn a_second_signal_ends_a_call_whose_own_output_is_blocked() {
    let repo = project("seq 100000; ./linger suite");
    let call = repo.spawn(&["full", "--tail", "100000"]);
    repo.await_file("suite");
    call.signal(Signal::SIGINT);
    call.signal(Signal::SIGTERM);
    let ran = call.wait_unread();
    assert!(matches!(ran.code, Some(130 | 143)), "{:?}", ran.code);
    assert!(!repo.lives("suite"));
}

#[test]
fn under_nohup_a_hangup_is_no_interrupt_but_int_always_is() {
    let repo = project("./linger suite");
    let script = r#"trap '' HUP INT; exec "$0" full"#;
    let regress = env!("CARGO_BIN_EXE_regress");
    let call = repo.spawn_command(repo.program("sh").args(["-c", script, regress]));
    repo.await_file("suite");
    call.signal(Signal::SIGHUP);
    call.signal(Signal::SIGINT);
    call.wait_unread().exits(130);
}
