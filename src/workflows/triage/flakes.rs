//! Failures that were seen to be flaky in earlier calls.
//!
//! Only one on the very base commit counts. An older flake may have been mended since, and brought back by the change.

use std::path::PathBuf;

use crate::base::secrets;
use crate::plan::Suite;
use crate::source::{Base, RepoState};
use crate::store;
use crate::store::outcomes::{CleanFlake, History};
use crate::workflows::verdict::{Failure, Verdict};

/// Adds `failure` of `suite` to `history` if it is flaky. `repos` are as they were before the run.
pub fn remember_flake(
    history: &mut History,
    suite: &Suite,
    failure: &Failure,
    repos: &[RepoState],
) {
    let Some(test) = test_of(suite, failure).filter(|_| failure.verdict() == Some(Verdict::Flaky))
    else {
        return;
    };
    let commits = repos.iter().map(|repo| {
        let head = repo.head.clone()?;
        let is_since_head = repo.base == Base::NotAsked || repo.base == Base::At(head.clone());
        (is_since_head && repo.is_unchanged()).then(|| (repo.root.clone(), head))
    });
    let commits = commits.collect::<Option<Vec<_>>>();
    let clean = commits
        .filter(|it| !it.is_empty())
        .map(|commits| CleanFlake {
            commits,
            failure: hash(failure),
        });
    history.add_flake(test, clean);
}

/// Whether `failure` has shown in just this way, and then gone, with `repos` at their base.
pub fn flaked_at_base(suite: &Suite, failure: &Failure, repos: &[RepoState]) -> bool {
    // A base that is the tree under test is no time before the change.
    if repos.iter().all(RepoState::is_unchanged) {
        return false;
    }
    let is_base = |(root, commit): &(PathBuf, String)| {
        (repos.iter()).any(|repo| repo.root == *root && repo.base == Base::At(commit.clone()))
    };
    let flakes = test_of(suite, failure).and_then(|test| suite.history().flaky.remove(&test));
    let mut flakes = flakes.iter().flatten();
    flakes.any(|flake| flake.failure == hash(failure) && flake.commits.iter().all(is_base))
}

fn test_of(suite: &Suite, failure: &Failure) -> Option<(PathBuf, String)> {
    let title = &failure.id.as_ref()?.title;
    Some((suite.root.join(title.file.as_ref()?), title.name.clone()))
}

/// Of the test, and of the words and places of its failures.
fn hash(failure: &Failure) -> String {
    let whole = serde_json::json!([failure.id, failure.symptoms]).to_string();
    store::key(&[&secrets::masked(&whole)])
}
