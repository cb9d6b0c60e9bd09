//! From what is known of a failure to its verdict, in words. Every `unknown` ends in the next step.

use super::evidence::Then;
use super::retry::Retried;
use crate::base::git::base::NoBase;
use crate::execute::Refusal;
use crate::workflows::verdict::{Judgement, Verdict};

/// How much of a runner's message is quoted, so that the next step stays in view.
const LONGEST_QUOTE: usize = 100;

/// Why there is no past to hold a failure against.
#[derive(Debug, Clone, thiserror::Error)]
pub enum NoPast {
    #[error("There is nothing to compare with: give --base or --baseline.")]
    NotAsked,
    #[error(
        "The base is the very tree under test, so there is nothing to compare with. Name a commit from before the change."
    )]
    SameTree,
    #[error(
        "The baseline was taken on the very tree under test. Take it before the change, or give --base."
    )]
    SameTreeSaved,
    #[error("{0} is not a git repo. Run `git init` there, and commit.")]
    NoRepo(String),
    #[error("Git cannot tell what changed in {0}. Run `git status` there.")]
    ChangeUnknown(String),
    #[error(transparent)]
    NoBase(NoBase),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("The base's results prove nothing: {0}.")]
    Doubted(String),
    #[error("The base's results are incomplete ({0}).")]
    Incomplete(String),
}

/// All that bears on the verdict of one failure.
pub struct FailureFacts<'a> {
    pub retried: Retried,
    /// The state file lists it under Known regressions.
    pub is_listed: bool,
    /// An earlier call saw it fail in the same way, and then pass, on the base commit.
    pub flaked_at_base: bool,
    /// The record shows that it used nothing that the change reaches.
    pub is_untouched: bool,
    pub past: Result<PastFacts<'a>, NoPast>,
}

pub struct PastFacts<'a> {
    /// `at the base (1a2b3c4)` or `in the baseline`.
    pub there: &'a str,
    pub then: Then<'a>,
    /// How often it was run there.
    pub runs: usize,
    /// Why what was seen there may be the checkout's doing, with the next step.
    pub doubt: Option<String>,
}

impl FailureFacts<'_> {
    pub fn ruling(&self) -> Judgement {
        match (self.retried, &self.past) {
            (Retried::Flaky, _) => self.of_flaky(),
            (Retried::Unclear, _) => self.unless_listed(
                "It did not run to its end when it was tried again. Run it by itself to see why.",
            ),
            (_, Err(reason)) => self.unless_listed(&reason.to_string()),
            (_, Ok(past)) => self.of_steady(past),
        }
    }

    fn of_steady(&self, past: &PastFacts) -> Judgement {
        let there = past.there;
        let here = match self.retried {
            Retried::FailedAgain => "It fails here, again on retry,",
            Retried::OnlyAlone => "It fails here whenever the other tests run too,",
            _ => "It fails here,",
        };
        match (past.then, &past.doubt) {
            (Then::Passed, _) => Verdict::Regression.because(format!("{here} and passes {there}.")),
            (Then::Absent, None) => Verdict::NewTest.because(format!("It does not exist {there}.")),
            (Then::Absent, Some(doubt)) => {
                self.unless_listed(&format!("It could not be run {there}: {doubt}."))
            }
            (Then::Skipped, _) => self.unless_listed(&format!(
                "It is skipped {there}. Mend it, or check why it runs now."
            )),
            (Then::Unseen(reason), _) => self.unless_listed(&format!(
                "It did not run {there}: {}. {}",
                quoted(reason),
                past.next_step()
            )),
            (Then::FailedAsAWhole, _) => Verdict::Unknown.because(format!(
                "It fails {there} too, but without per-test results the two cannot be compared. \
                 Have the suite write a report, and name it with --reports."
            )),
            // The list speaks of the old failure, and not of one more beside it.
            (Then::FailedLess(old), _) => Verdict::Unknown.because(format!(
                "It fails {there} too, but has a further failure now, as of a subtest or its teardown. \
                 Mend that one. There it says: {}",
                quoted(old)
            )),
            (Then::FailedOtherwise(old) | Then::FailedNearly(old), None) => {
                self.unless_listed(&format!(
                    "It fails {there} too, but with another cause or other values. \
                     Check whether the change made it worse. There it says: {}",
                    quoted(old)
                ))
            }
            (Then::FailedAlike, None) => {
                Verdict::PreExisting.because(format!("It fails {there} too, with the same cause."))
            }
            (_, Some(doubt)) => self.unless_listed(&format!(
                "It fails {there} too, but {}.",
                doubt.trim_end_matches('.')
            )),
        }
    }

    /// A change can bring in a race, or a fault that only a first run shows, so passing once excuses nothing.
    fn of_flaky(&self) -> Judgement {
        let flaky = |more: &str| {
            Verdict::Flaky.because(format!("It failed, then passed on the same code. {more}"))
        };
        let blocks =
            |why: &str| flaky(&format!("It blocks, as the change may be the cause. {why}"));
        if self.is_listed {
            return flaky("It is listed under Known regressions.").excused();
        }
        if self.flaked_at_base {
            return flaky("An earlier call saw it do the same on the base commit.").excused();
        }
        if self.is_untouched {
            return flaky("It ran none of the changed code.").excused();
        }
        let past = match &self.past {
            Ok(past) => past,
            Err(reason) => return blocks(&reason.to_string()),
        };
        let (there, runs) = (past.there, crate::base::text::count(past.runs, "run"));
        match (past.then, &past.doubt) {
            (Then::FailedAlike, None) => {
                flaky(&format!("The same failure was seen {there}.")).excused()
            }
            (Then::FailedAlike, Some(doubt)) => blocks(&format!("It fails {there}, but {doubt}.")),
            (Then::Absent, _) => blocks(&format!("It does not exist {there}.")),
            _ => blocks(&format!(
                "The same failure was not seen {there} in {runs}. If it is old, list it under Known regressions."
            )),
        }
    }

    fn unless_listed(&self, why_unknown: &str) -> Judgement {
        match self.is_listed {
            true => Verdict::Known.because("It is listed under Known regressions."),
            false => Verdict::Unknown.because(why_unknown),
        }
    }
}

impl PastFacts<'_> {
    fn next_step(&self) -> &'static str {
        match self.there == IN_BASELINE {
            true => "Save one anew with `regress full --json FILE`.",
            false => {
                "If the base lacks what git does not hold, create that with `setup` in regress.toml."
            }
        }
    }
}

pub const IN_BASELINE: &str = "in the baseline";

fn quoted(text: &str) -> String {
    let text = text.trim_end_matches('.');
    match text.floor_char_boundary(LONGEST_QUOTE) {
        end if end < text.len() => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EVERY_PAST: [Then; 9] = [
        Then::Passed,
        Then::Absent,
        Then::Skipped,
        Then::Unseen("no"),
        Then::FailedAsAWhole,
        Then::FailedLess("no"),
        Then::FailedOtherwise("no"),
        Then::FailedNearly("no"),
        Then::FailedAlike,
    ];

    fn ruling(retried: Retried, then: Then, doubt: Option<&str>, is_listed: bool) -> Judgement {
        let past = Ok(PastFacts {
            there: "there",
            then,
            runs: 1,
            doubt: doubt.map(str::to_owned),
        });
        FailureFacts {
            retried,
            is_listed,
            flaked_at_base: false,
            is_untouched: false,
            past,
        }
        .ruling()
    }

    #[test]
    fn only_the_same_failure_beyond_doubt_excuses_a_test_that_is_not_listed() {
        for retried in [Retried::NotTried, Retried::FailedAgain, Retried::Flaky] {
            for then in EVERY_PAST {
                let is_excused = |doubt| ruling(retried, then, doubt, false).is_excused;
                assert_eq!(is_excused(None), then == Then::FailedAlike, "{then:?}");
                assert!(!is_excused(Some("a doubt")), "{then:?}");
            }
        }
    }

    #[test]
    fn the_list_excuses_no_failure_that_is_seen_to_be_new() {
        for then in [Then::Passed, Then::Absent, Then::FailedLess("no")] {
            assert!(!ruling(Retried::FailedAgain, then, None, true).is_excused);
        }
    }
}
