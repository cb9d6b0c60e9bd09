//! What fails a run beside its tests, and is told only in the output.

use std::sync::LazyLock;

use regex::RegexSet;

const COVERAGE: &str = "a coverage threshold was missed";

/// A line, and the fault that it tells of.
const FAULTS: [(&str, &str); 8] = [
    // Jest, Vitest, c8, nyc, Node and Deno.
    (
        r"(?i)coverage.* (does not meet|not met)|uncovered .*exceed",
        COVERAGE,
    ),
    (r"^Jest: Coverage data for .* was not found", COVERAGE),
    // pytest-cov and coverage.py.
    (
        r"Required test coverage of .* not reached|Coverage failure: total of",
        COVERAGE,
    ),
    // SimpleCov.
    (
        r"(?i)coverage .*(is below the expected minimum|has dropped by)",
        COVERAGE,
    ),
    // JaCoCo.
    (r"Rule violated for ", COVERAGE),
    // syrupy.
    (r"\b[0-9]+ snapshots? unused\.", "a snapshot is obsolete"),
    // Vitest and Mocha.
    (
        r"^error during close |^\[mocha\] global teardown failed",
        "the global teardown failed",
    ),
    // Gradle.
    (
        r"^Execution failed for task '[^']*(?i:lint|checkstyle|spotless|verification)[^']*'",
        "a check beside the tests failed",
    ),
];

pub fn find(mut lines: impl Iterator<Item = String>) -> Option<&'static str> {
    static LINES: LazyLock<Option<RegexSet>> =
        LazyLock::new(|| RegexSet::new(FAULTS.map(|(line, _)| line)).ok());
    let patterns = LINES.as_ref()?;
    let at = lines.find_map(|line| patterns.matches(&line).into_iter().next())?;
    FAULTS.get(at).map(|(_, fault)| *fault)
}
