//! The changed lines that no test ran, and the files of which that is not known.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use super::change::{self, RepoChange};
use super::evidence::Evidence;
use crate::runners::lines::{self, BlindSpot};
use crate::source::language::Language;
use crate::usecases::testmap::{self, TestMap};
use crate::workflows::verdict::{Unmeasured, Untested, Verification};

pub fn add(change: &RepoChange, evidence: &Evidence, verification: &mut Verification) {
    let (repo, root) = (&change.repo.name, &change.repo.root);
    let ties = LazyCell::new(|| TestMap::load(&root.join(testmap::PATH)).map(|map| map.ties(root)));
    for source in change.sources().filter(|it| it.after.is_some()) {
        let (path, file) = (&source.path, source.path.display().to_string());
        let measured = Vec::from_iter(evidence.of_file(root, path));
        let mut has_run = BTreeMap::<u32, bool>::new();
        for (line, ran) in measured.iter().flat_map(|it| &it.lines) {
            *has_run.entry(*line).or_default() |= ran;
        }
        let lines = Vec::from_iter(
            has_run
                .iter()
                .filter(|(_, ran)| !**ran)
                .map(|(line, _)| *line),
        );
        verification.tested_lines += has_run.len() - lines.len();
        let blind_spot = if !Language::of(path).is_some_and(|it| lines::LANGUAGES.contains(&it)) {
            Some(BlindSpot::Language)
        } else if change.wanted.iter().all(|it| it.path != *path) {
            change::wanted(source)
                .is_none()
                .then_some(BlindSpot::Syntax)
        } else if measured.is_empty() {
            Some(BlindSpot::Runner)
        } else {
            let doubts = measured.iter().filter_map(|it| it.blind_spot);
            doubts.max().filter(|_| !lines.is_empty())
        };
        if let Some(why) = blind_spot {
            let (repo, reason) = (repo.clone(), why.to_string());
            (verification.unmeasured).push(Unmeasured { repo, file, reason });
        } else if !lines.is_empty() {
            let all = ties.iter().flatten().map(|(_, tie)| tie);
            let owners = all.filter(|tie| tie.evidence.contains(&root.join(path)));
            let tokens = BTreeSet::from_iter(owners.map(|tie| tie.token.clone()));
            verification.untested.push(Untested {
                repo: repo.clone(),
                file,
                lines,
                tokens: tokens.into_iter().collect(),
            });
        }
    }
}
