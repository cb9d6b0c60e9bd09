//! Whether a failure lies near the change, and the evidence for that.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::WorkPlan;
use crate::base::files;
use crate::base::markdown::inline::key;
use crate::execute::RunRecord;
use crate::plan::Job;
use crate::source::RepoState;
use crate::source::language::test_files::subject;
use crate::usecases::testmap::Tie;
use crate::workflows::verdict::{Failure, Frames, Relation, RelationKind, Report};

/// Files that go by the name of their folder.
const FOLDER_FILES: [&str; 3] = ["index", "mod", "__init__"];

/// All that a failure is held against.
pub struct Surroundings<'a> {
    repos: &'a [RepoState],
    plan: Option<&'a WorkPlan>,
    /// By the test's file.
    ties: HashMap<PathBuf, Vec<Tie>>,
    /// The changed files, by the letters and digits of what they are called.
    by_name: HashMap<String, Vec<PathBuf>>,
}

impl<'a> Surroundings<'a> {
    pub fn new(
        repos: &'a [RepoState],
        plan: Option<&'a WorkPlan>,
        ties: Vec<(PathBuf, Tie)>,
    ) -> Self {
        let mut surroundings = Self {
            repos,
            plan,
            ties: HashMap::new(),
            by_name: HashMap::new(),
        };
        for (file, tie) in ties {
            surroundings.ties.entry(file).or_default().push(tie);
        }
        for repo in repos {
            for file in repo.changed.iter().flatten() {
                let folder = file.parent().filter(|_| FOLDER_FILES.contains(&stem(file)));
                for name in [file.as_path()].into_iter().chain(folder).map(stem) {
                    let namesakes = surroundings.by_name.entry(key(name)).or_default();
                    namesakes.push(repo.root.join(file));
                }
            }
        }
        surroundings.by_name.remove("");
        surroundings
    }

    /// Gives each failure of `analysis` its relation.
    pub fn relate(&self, report: &mut Report) {
        for block in &mut report.blocks {
            if let Some(RunRecord { job, .. }) = &block.record {
                let mut frames = Frames::new(&job.suite.root, &job.command().dir);
                for failure in &mut block.failures {
                    failure.relation = self.relation(failure, job, &mut frames);
                }
            }
        }
    }

    fn relation(&self, failure: &Failure, job: &Job, frames: &mut Frames) -> Relation {
        let file = (failure.file.as_ref()).map(|file| files::normalize(&job.suite.root.join(file)));
        let file = file.as_deref();
        let homes = [
            file.and_then(|file| self.home(file)),
            self.home(&job.suite.root),
        ];
        let shown = |file: &Path| files::relative(file, &job.suite.root).display().to_string();
        let ties = || {
            let in_file = file.and_then(|file| self.ties.get(file));
            (in_file.into_iter().flatten())
                .filter(|tie| failure.names().any(|name| tie.covers(name)))
        };
        let own_file = file.filter(|file| self.has_changed(file));
        let reason = own_file
            .map(|file| format!("Its file, {}, changed.", shown(file)))
            .or_else(|| {
                let stack = frames.files_of(failure.stack(), file);
                let touched = stack.iter().find(|file| self.has_changed(file))?;
                Some(format!(
                    "Its stack passes through {}, which changed.",
                    shown(touched)
                ))
            })
            .or_else(|| {
                let mut evidence = ties().flat_map(|tie| &tie.evidence);
                let touched = evidence.find(|file| self.has_changed(file))?;
                Some(format!(
                    "The test map ties it to {}, which changed.",
                    shown(touched)
                ))
            })
            .or_else(|| {
                let namesake = self.namesake(failure, file, homes)?;
                Some(format!(
                    "It is named after {}, which changed.",
                    shown(namesake)
                ))
            })
            .or_else(|| {
                let named = self
                    .plan?
                    .names(failure, file, ties().map(|tie| &*tie.token))?;
                Some(format!("The plan names {named}."))
            });
        let blind = homes
            .into_iter()
            .flatten()
            .find(|repo| repo.changed.is_none());
        let (kind, evidence) = match (reason, file, blind) {
            (Some(reason), ..) => (RelationKind::Related, reason),
            (None, _, Some(repo)) => (
                RelationKind::Uncertain,
                format!("What changed in {} is not known.", repo.name),
            ),
            (None, None, _) => (RelationKind::Uncertain, "Its file is not known.".to_owned()),
            (None, Some(_), None) if homes[0].is_none() => (
                RelationKind::Uncertain,
                "Its file lies outside the repos of this call.".to_owned(),
            ),
            (None, Some(_), None) if self.repos.iter().all(RepoState::is_unchanged) => (
                RelationKind::Unrelated,
                "No file has changed, so it fails in code that the change did not touch."
                    .to_owned(),
            ),
            (None, Some(_), None) => (
                RelationKind::Unrelated,
                "That only means that it fails in code that the change did not touch: \
                 its file, stack, name and mappings lead to no changed file."
                    .to_owned(),
            ),
        };
        Relation { kind, evidence }
    }

    /// The innermost repo that holds `file`.
    fn home(&self, file: &Path) -> Option<&RepoState> {
        let around = self
            .repos
            .iter()
            .filter(|repo| file.starts_with(&repo.root));
        around.max_by_key(|repo| repo.root.as_os_str().len())
    }

    fn has_changed(&self, file: &Path) -> bool {
        self.home(file).is_some_and(|repo| {
            repo.changed.is_some() && repo.may_have_changed(&files::relative(file, &repo.root))
        })
    }

    /// A changed file in one of `homes` after which the test or its file is named.
    fn namesake(
        &self,
        failure: &Failure,
        file: Option<&Path>,
        homes: [Option<&RepoState>; 2],
    ) -> Option<&Path> {
        // Every crate has these, so two of one name have nothing in common.
        let telling = file.filter(|file| {
            !["lib.rs", "main.rs", "mod.rs"]
                .iter()
                .any(|name| file.ends_with(name))
        });
        let names = telling.map(stem).into_iter().chain([&*failure.name]);
        names
            .filter_map(|name| self.by_name.get(&key(subject(name))))
            .flatten()
            .find(|changed| {
                homes
                    .iter()
                    .flatten()
                    .any(|repo| changed.starts_with(&repo.root))
            })
            .map(PathBuf::as_path)
    }
}

fn stem(file: &Path) -> &str {
    file.file_stem()
        .and_then(|stem| stem.to_str())
        .unwrap_or_default()
}
