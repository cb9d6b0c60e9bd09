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
        "pytest\necho done",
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
