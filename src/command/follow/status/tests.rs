//! What the plays say of the usual ways to write a test script.

use std::path::Path;

use crate::command::Follower;
use crate::runners::{OnFailure, Turn};

/// What is said of each call of pytest.
fn judged(script: &str) -> Vec<(OnFailure, Turn)> {
    let tree = Follower::thorough()
        .follow(script, Path::new("/nowhere"))
        .unwrap();
    let calls = tree
        .walk()
        .filter(|step| step.runs_tests() && step.turn.is_some());
    calls
        .map(|step| (step.on_failure, step.turn.unwrap()))
        .collect()
}

#[track_caller]
fn all_are(wanted: OnFailure, scripts: &[&str]) {
    for script in scripts {
        assert_eq!(judged(script)[0].0, wanted, "{script}");
    }
}

#[test]
fn a_failure_is_expected_where_a_pass_would_fail_the_script() {
    all_are(
        OnFailure::Expected,
        &[
            "! pytest",
            "! pytest; echo done",
            "! pytest bad && pytest good",
            "! (cd bad && pytest)",
            "! pytest || exit 1",
            "if pytest; then exit 1; fi",
            "if pytest >/dev/null; then echo 'no failure'; false; else echo fine; fi",
            "if ! pytest; then echo fine; else exit 1; fi",
            "if out=$(pytest 2>&1); then exit 1; fi",
            "pytest && exit 1 || exit 0",
            "pytest && { echo passed; exit 1; }; echo fine",
            "pytest; test $? -eq 1",
            "pytest; [ $? = 101 ]",
            "set -e; code=0; pytest || code=$?; [ \"$code\" -ne 0 ]; echo fine",
            "pytest; if [[ $? == 0 ]]; then exit 1; fi",
            "for f in a b; do if pytest $f; then exit 1; fi; done",
            "bad() { pytest; }; if bad; then exit 1; fi",
        ],
    );
}

#[test]
fn a_failure_is_lost_where_the_script_can_still_succeed() {
    all_are(
        OnFailure::Lost,
        &[
            "pytest; rc=$?; cleanup",
            "pytest || [ $? = 1 ]",
            "pytest || grep -q known log",
            "pytest a || pytest b",
            "A=1 pytest; A=2 pytest",
            "pytest -x; pytest -q",
            "set -e; pytest && echo fine; echo done",
            "set -e; set +e; pytest; echo done",
            "if pytest; then echo fine; fi",
            "if ! pytest; then echo failed; fi",
            "for i in 1 2 3; do pytest && break; sleep 1; done",
            "for f in a b; do pytest $f; code=$?; done; exit $code",
            "run() { pytest; }; run || true",
            "(pytest || exit 1); echo done",
            "pytest; [ -f log ] || exit 1",
            "pytest & wait",
            "out=$(pytest); echo \"$out\"",
            "build || pytest || true",
        ],
    );
}

#[test]
fn any_other_failure_fails_the_script() {
    all_are(
        OnFailure::Fails,
        &[
            "rm x || true; pytest",
            "set -o pipefail; pytest | tee log",
            "pytest || [ $? = 5 ]",
            "pytest; code=$?; [ $code = 5 ] && exit 0; exit $code",
            "pytest; code=$?; cleanup; exit $code",
            "pytest; finish $?",
            "pytest || pytest --lf",
            "pytest tests || pytest --lf",
            "if ! pytest; then exit 1; fi; echo done",
            "run() { pytest; }\nrun",
            "run() { pytest; }\n\"$@\"",
            "stop() { echo no; exit \"$1\"; }; pytest || stop 3; echo done",
            "pytest || n=$((n + 1)); echo done; [ $n -eq 0 ]",
            "pytest || failed+=(unit); if (( ${#failed[@]} )); then exit 1; fi",
            "pytest || touch failed; [ ! -f failed ]",
            "pytest; case $? in 0|5) ;; *) exit 1;; esac",
            "for i in 1 2 3; do pytest && exit 0; done; exit 1",
            "until pytest; do n=$((n+1)); [ $n -lt 3 ] || exit 1; done",
            "pytest & job=$!; lint; wait $job",
            "set -e; while read -r f; do pytest $f; done < list",
        ],
    );
}

#[test]
fn a_retry_is_a_call_that_only_a_failure_starts() {
    use Turn::{Fallback, First, Repeated};
    for (script, turns) in [
        ("pytest || pytest --lf", &[First, Fallback][..]),
        ("cd a && pytest a || pytest b", &[First, Fallback]),
        ("if ! pytest a; then pytest b; fi", &[First, Fallback]),
        (
            "pytest; if [ $? != 0 ]; then pytest --lf; fi",
            &[First, Fallback],
        ),
        ("for i in 1 2 3; do pytest && break; done", &[Repeated]),
        ("until pytest; do sleep 1; done", &[Repeated]),
        ("A=1 pytest || notify; A=2 pytest", &[First, First]),
        ("for a in 1 2; do A=$a pytest; done", &[First]),
        (
            "if [ -n \"$CI\" ]; then pytest a; else pytest b; fi",
            &[First, First],
        ),
    ] {
        let found = Vec::from_iter(judged(script).into_iter().map(|(_, turn)| turn));
        assert_eq!(found, turns, "{script}");
    }
}
