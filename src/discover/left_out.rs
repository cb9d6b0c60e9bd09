//! The suites of a repo that its chosen command does not reach.

use std::collections::BTreeMap;

use super::Search;
use super::candidate::{Assessed, Standing};
use crate::{files, text};

/// A suite of the repo that the chosen command does not reach.
#[derive(Debug, Clone)]
pub struct LeftOut {
    description: String,
    /// It is end-to-end, or needs more than the repo.
    pub is_special: bool,
}

impl std::fmt::Display for LeftOut {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.description)
    }
}

impl Search<'_> {
    /// The projects, and the suites of other commands, of which `winner` reaches no file.
    pub(super) fn left_out(&self, winner: &Assessed) -> Vec<LeftOut> {
        let mut projects: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, file) in self.inventory.files.iter().enumerate() {
            if let Some(project) = &file.project {
                projects
                    .entry((project, file.language))
                    .or_default()
                    .push(index);
            }
        }
        let mut left_out = Vec::new();
        for ((project, language), files) in projects {
            let missed: Vec<&usize> = files
                .iter()
                .filter(|file| !winner.reach.possible.contains(file))
                .collect();
            let by_another =
                |other: &&Assessed| missed.iter().any(|file| other.reach.sure.contains(file));
            let other = self
                .candidates
                .iter()
                .filter(by_another)
                .min_by_key(|other| other.standing == Standing::Reserve);
            if missed.len() == files.len() || other.is_some() {
                let place = files::relative(project, self.root);
                let place = if *project == self.root {
                    String::new()
                } else {
                    format!(" in {}", place.display())
                };
                let command = other
                    .map(|other| format!(" (`{}`)", other.found.command))
                    .unwrap_or_default();
                let is_end_to_end = missed
                    .iter()
                    .all(|file| self.inventory.files[**file].end_to_end);
                left_out.push(LeftOut {
                    description: format!(
                        "{}{place}{command}",
                        text::count(missed.len(), &format!("{language} test file"))
                    ),
                    is_special: is_end_to_end
                        || other.is_some_and(|other| other.standing == Standing::Reserve),
                });
            }
        }
        // An entry point in another language has tests, even where no file is named like one.
        let languages = winner.languages();
        let unseen = self.candidates.iter().find(|other| {
            other.standing == Standing::Named
                && other.reach.possible.is_empty()
                && !languages.contains(&None)
                && !other.languages().contains(&None)
                && other.languages().is_disjoint(&languages)
        });
        left_out.extend(unseen.map(|other| LeftOut {
            description: format!("the tests of `{}`", other.found.command),
            is_special: false,
        }));
        left_out
    }
}
