//! What fails a run beside its tests, and is told only in the output.

use std::sync::LazyLock;

use regex::RegexSet;

use crate::runners::profiles;

pub const COVERAGE: &str = "a coverage threshold was missed";
pub const TEARDOWN: &str = "the global teardown failed";

/// The lines of the coverage tools, which serve many runners.
const MISSED_COVERAGE: [&str; 4] = [
    // Istanbul and its like.
    r"(?i)coverage.* (does not meet|not met)|uncovered .*exceed",
    // coverage.py.
    r"Coverage failure: total of",
    // SimpleCov.
    r"(?i)coverage .*(is below the expected minimum|has dropped by)",
    // JaCoCo.
    r"Rule violated for ",
];

/// Each pattern of a line, and the fault that it tells of.
fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    let own = profiles().flat_map(|profile| profile.faults).copied();
    MISSED_COVERAGE
        .into_iter()
        .map(|line| (line, COVERAGE))
        .chain(own)
}

pub fn find(mut lines: impl Iterator<Item = String>) -> Option<&'static str> {
    static LINES: LazyLock<Option<RegexSet>> =
        LazyLock::new(|| RegexSet::new(all().map(|(line, _)| line)).ok());
    let patterns = LINES.as_ref()?;
    let at = lines.find_map(|line| patterns.matches(&line).into_iter().next())?;
    all().nth(at).map(|(_, fault)| fault)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One faulty pattern would silence all of them.
    #[test]
    fn the_patterns_of_every_runner_are_searched() {
        let fault = |line: &str| find([line.to_owned()].into_iter());
        assert_eq!(
            fault("Jest: Coverage data for ./a was not found."),
            Some(COVERAGE)
        );
        assert_eq!(fault("[mocha] global teardown failed"), Some(TEARDOWN));
        assert_eq!(fault("2 snapshots unused."), Some("a snapshot is obsolete"));
        assert_eq!(fault("2 passed"), None);
    }
}
