//! Reads the lines in which runners sum up a run.

use super::tools::RUNNERS;

/// Summaries are short; a longer line is something else.
const LONGEST_SUMMARY: usize = 300;

/// Whether the summaries in `output` say that no test ran, and none says otherwise.
pub fn says_no_test_ran(output: &str) -> bool {
    let mut says_none = false;
    for line in output
        .lines()
        .rev()
        .filter(|line| line.len() <= LONGEST_SUMMARY)
    {
        let line = anstream::adapter::strip_str(line).to_string();
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        match RUNNERS
            .iter()
            .filter_map(|runner| runner.tests_run(&line))
            .max()
        {
            Some(0) => says_none = true,
            Some(_) => return false,
            None => {
                says_none |= line.starts_with("make") && line.contains("Nothing to be done for")
            }
        }
    }
    says_none
}

/// The number that `line` gives where `pattern` has `{}`; 0 if it matches a pattern without one.
pub fn count(line: &str, pattern: &str) -> Option<u64> {
    let Some((before, after)) = pattern.split_once("{}") else {
        return line.contains(pattern).then_some(0);
    };
    let is_digit = |c: char| c.is_ascii_digit();
    let starts = line
        .match_indices(is_digit)
        .map(|(at, _)| line.split_at(at));
    starts
        .filter(|(head, _)| !head.ends_with(is_digit) && head.ends_with(before))
        .find_map(|(_, rest)| {
            let tail = rest.trim_start_matches(is_digit);
            tail.starts_with(after)
                .then(|| rest[..rest.len() - tail.len()].parse().ok())?
        })
}
