//! The warning that a command hides the exit status of its tests.

use super::repo;

fn warns(body: &str) -> bool {
    let ran = repo(&[("all.sh", body)])
        .scripts(&[("test", "sh all.sh")])
        .regress(&["full", "--dry-run"]);
    ran.exits(0).stdout.contains("hides the exit status")
}

#[test]
fn a_failure_that_is_dropped_gets_a_warning() {
    for body in [
        "pytest || true",
        "pytest || echo 'tests fail, exit anyway'",
        "pytest || printf 'tests fail\\n'",
        "pytest || { echo 'tests fail'; }",
        "pytest\necho done",
        "pytest; echo \"exit code: $?\"",
        "pytest; echo \"exit code: $?\"; rm -f log",
        "pytest; DONE=1",
        "pytest; DONE=1; rm -f log",
        "pytest || FAIL=1",
        "pytest; export CODE=$?",
        "pytest; code=$?; echo $code; exit 0",
        "pytest; if [ $? != 0 ]; then echo fail; fi",
        "pytest | tee log; echo ${PIPESTATUS[0]}",
        "for f in a b; do pytest $f; done",
        "if true; then pytest | tee log; fi",
        "if true; then pytest; fi\necho done",
    ] {
        assert!(warns(body), "{body}");
    }
}

#[test]
fn a_failure_that_is_passed_on_gets_none() {
    for body in [
        "if [ -n \"$CI\" ]; then\n  pytest -q\nelse\n  pytest\nfi",
        "case $1 in\n  a) pytest a;;\n  *) pytest;;\nesac",
        "if ! pytest; then exit 1; fi\necho done",
        "pytest || die 'no luck'",
        "pytest || pytest",
        "pytest || { echo 'tests fail'; exit 1; }",
        "pytest; code=$?; echo $code; exit $code",
        "pytest; echo $? > code; exit $(cat code)",
        "pytest || bad=1; [ -z \"$bad\" ]",
        "pytest; if [ $? != 0 ]; then bad=1; fi; exit $bad",
        "pytest | tee log; code=${PIPESTATUS[0]}; exit $code",
        "for f in a b; do pytest $f || code=$?; done; exit $code",
        "{ pytest; code=$?; }; exit $code",
        "set -e; pytest; DONE=1",
        "for f in a b; do pytest $f || exit 1; done",
        "set -e\nfor f in a b; do pytest $f; done",
        "exec pytest\necho unreachable",
        "pytest & wait $!",
    ] {
        assert!(!warns(body), "{body}");
    }
}

#[test]
fn what_only_feeds_the_tests_may_fail() {
    for body in [
        "find . -name '*.t' | xargs prove",
        "grep -q a b || true; ./compare",
    ] {
        let ran = repo(&[])
            .scripts(&[("test", body)])
            .regress(&["full", "--dry-run"]);
        assert!(!ran.exits(0).stdout.contains("hides"), "{body}");
    }
}

#[test]
fn the_flags_of_make_count_in_every_spelling() {
    let planned = |flags: &str| {
        let ran = repo(&[("Makefile", "unit:\n\tpytest\n")])
            .scripts(&[("test", &format!("make {flags} unit"))])
            .regress(&["full", "--dry-run"]);
        ran.stdout
    };
    for idle in ["-n", "-kn", "--dry-run", "--dry", "--recon", "-st"] {
        assert!(!planned(idle).contains("Command: npm test"), "{idle}");
    }
    for ignoring in ["-i", "-ki", "--ignore"] {
        assert!(
            planned(ignoring).contains("hides the exit status"),
            "{ignoring}"
        );
    }
    for harmless in ["-k", "-Otarget", "--no-print-directory"] {
        let plan = planned(harmless);
        assert!(
            plan.contains("Command: npm test") && !plan.contains("hides"),
            "{plan}"
        );
    }
}
