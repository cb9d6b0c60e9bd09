//! Reads the lines in which runners sum up a run.

use super::RUNNERS;
use crate::base::words::mentions;

/// Summaries are short; a longer line is something else.
const LONGEST_SUMMARY: usize = 300;

/// Whether the summaries in `output` say that no test ran, and none says otherwise.
pub fn says_no_test_ran(output: &str) -> bool {
    let (mut says_none, mut is_summed_up) = (false, false);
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
            Some(0) => (says_none, is_summed_up) = (true, true),
            Some(_) => return false,
            // A test binary with a harness of its own gives cargo no counts.
            None if starts_cargo_binary(&line) && !std::mem::take(&mut is_summed_up) => {
                return false;
            }
            None => {
                says_none |= make_had_no_tests(&line)
                    && (line.contains("make: ") || output.trim().lines().count() <= 3)
            }
        }
    }
    says_none
}

fn starts_cargo_binary(line: &str) -> bool {
    line.starts_with("Doc-tests ")
        || (line.starts_with("Running ") && line.contains("/deps/") && line.ends_with(')'))
}

/// Make says the same of `all` in a folder that needs no build, and of `check` in each folder without tests.
fn make_had_no_tests(line: &str) -> bool {
    let said = line.split_once(": Nothing to be done for ");
    said.is_some_and(|(make, target)| {
        make.contains("make") && mentions(target, "test tests check spec")
    })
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

#[cfg(test)]
mod tests {
    use super::says_no_test_ran;

    #[test]
    fn only_a_count_of_no_tests_says_that_none_ran() {
        let empty = "     Running src/lib.rs (target/debug/deps/a-1)\ntest result: ok. 0 passed; 0 failed\n";
        let own_harness =
            format!("{empty}     Running tests/own.rs (target/debug/deps/own-1)\nfine\n");
        for output in [empty, "make: Nothing to be done for 'test'."] {
            assert!(says_no_test_ran(output), "{output}");
        }
        for output in [
            &own_harness,
            "12 checks, 0 failed",
            "make: Nothing to be done for 'all'.\nfine",
            "Making check in lib\nmake[1]: Nothing to be done for 'check'.\nPASS: a\nPASS: b",
        ] {
            assert!(!says_no_test_ran(output), "{output}");
        }
    }
}
