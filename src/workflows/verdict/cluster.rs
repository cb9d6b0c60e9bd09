//! Failures with one cause, which are one thing to fix.

use std::collections::HashMap;

use itertools::Itertools;
use regex::regex;

use super::{Block, Failure, Frame};
use crate::base::text;
use crate::model::issue::{Issue, IssueKind, Severity};

pub struct Cluster<'a> {
    pub repo: &'a str,
    pub first: &'a Failure,
    pub others: Vec<&'a Failure>,
}

impl<'a> Cluster<'a> {
    /// Gives each failure of `blocks` the number of its cluster. The highest risk gets the lowest number.
    pub(super) fn number(blocks: &mut [Block]) {
        let mut all: Vec<(&String, &mut Failure)> = Vec::new();
        for Block { repo, failures, .. } in blocks {
            failures.sort_by_key(Failure::risk);
            all.extend(failures.iter_mut().map(|failure| (&*repo, failure)));
        }
        all.sort_by_key(|(_, failure)| failure.risk());
        let mut numbers = HashMap::new();
        for (repo, failure) in all {
            let cause = (
                without_values(&failure.message),
                failure.frames.first().cloned(),
            );
            // An old failure and a new one are two things, whatever they look like.
            let origin = (failure.verdict(), failure.is_excused());
            let next = numbers.len() + 1;
            failure.cluster = *numbers.entry((repo, cause, origin)).or_insert(next);
        }
    }

    /// In the order of their numbers.
    pub fn all(blocks: &'a [Block]) -> Vec<Self> {
        let of_block = |block: &'a Block| block.failures.iter().map(|it| (&*block.repo, it));
        let mut failures = Vec::from_iter(blocks.iter().flat_map(of_block));
        failures.sort_by_key(|(_, failure)| (failure.cluster, failure.risk()));
        let cluster = |alike: &[(_, _)]| {
            let (&(repo, first), others) = alike.split_first()?;
            let others = others.iter().map(|(_, failure)| *failure).collect();
            Some(Self {
                repo,
                first,
                others,
            })
        };
        let alike = failures.chunk_by(|(_, a), (_, b)| a.cluster == b.cluster);
        alike.filter_map(cluster).collect()
    }

    pub fn size(&self) -> usize {
        1 + self.others.len()
    }

    pub fn issue(&self) -> Issue {
        let failure = self.first;
        let others = match self.others.len() {
            0 => String::new(),
            count => format!(" (and {})", text::count(count, "more test")),
        };
        let description = format!("{}{others}: {}", failure.name, failure.headline());
        Issue {
            severity: match failure.outside_tests {
                true => Severity::Critical,
                false => Severity::Warning,
            },
            location: (failure.frames.first().map(Frame::position)).or_else(|| failure.location()),
            fixable: failure.is_fixable(),
            suggestion: format!("Rerun it with: {}", failure.rerun),
            ..Issue::new(IssueKind::Failure, self.repo, description)
        }
    }
}

/// `message` without quoted text, numbers and addresses.
fn without_values(message: &str) -> String {
    let value = regex!(
        r#""[^"\n]*"|\B'[^'\n]*'|\b0x[0-9a-fA-F]+|\b[0-9a-f]{8}-[0-9a-f-]{27}|-?\d+(?:\.\d+)?"#
    );
    value.replace_all(message, "_").split_whitespace().join(" ")
}
