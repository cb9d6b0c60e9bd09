//! The change of one repo, read once for all questions.

use std::path::Path;
use std::sync::Arc;

use super::changed_tests::{self, ChangedTest};
use super::staged::Staged;
use crate::base::git::{history, loose};
use crate::base::plugin;
use crate::plan::Suite;
use crate::runners::lines::{self, WantedFile};
use crate::source::change::{Content, FileChange};
use crate::source::language::Language;
use crate::source::outline::{Grammar, Outline};
use crate::source::{Base, RepoState, statements};
use crate::workflows::guard::{self, PathRole};
use crate::workflows::run::Call;
use crate::workflows::verdict::{Stop, StopKind};

pub struct RepoChange {
    pub repo: RepoState,
    /// The ID of the base commit.
    pub base: String,
    /// The ID of a commit of the index, if that is judged in place of the working tree.
    pub staged: Option<String>,
    pub files: Vec<FileChange>,
    pub tests: Vec<ChangedTest>,
    /// The changed statements, in the files where they can be measured.
    pub wanted: Arc<Vec<WantedFile>>,
    /// The indices of the `files` in which code outside the tests has changed.
    sources: Vec<usize>,
}

impl RepoChange {
    pub fn all(call: &Call, staged: Option<&Staged>) -> Result<Vec<Self>, Stop> {
        let is_own = |file: &Path| call.options.own_files.holds(file);
        let read = |repo: &RepoState| {
            let staged = staged.and_then(|it| it.commit_of(&repo.root));
            Self::read(repo, staged, &is_own)
        };
        call.repos.iter().map(read).collect()
    }

    fn read(
        repo: &RepoState,
        staged: Option<&str>,
        is_own: &dyn Fn(&Path) -> bool,
    ) -> Result<Self, Stop> {
        let stop = |cause: &str| Stop::new(StopKind::InvalidInput, cause);
        let unknown = || {
            let name = &repo.name;
            stop(&format!(
                "Git cannot tell what changed in {name}. Run `git status` there."
            ))
        };
        let base = match &repo.base {
            Base::At(commit) => commit.clone(),
            Base::Unavailable(why) => {
                return Err(stop(&why.to_string()).with(["Or name the base with `--base REF`."]));
            }
            Base::NotAsked => return Err(unknown()),
        };
        let mut files = match staged {
            Some(staged) => between(&repo.root, &base, staged).ok_or_else(unknown)?,
            None => repo.changed.clone().ok_or_else(unknown)?.read()?,
        };
        files.retain(|it| {
            !it.path.starts_with(plugin::FOLDER) && !is_own(&repo.root.join(&it.path))
        });
        let sources = Vec::from_iter((0..files.len()).filter(|&at| changes_source(&files[at])));
        let wanted = sources.iter().filter_map(|&at| wanted(&files[at]));
        Ok(Self {
            repo: repo.clone(),
            base,
            staged: staged.map(str::to_owned),
            tests: changed_tests::find(&files),
            wanted: Arc::new(wanted.filter(|it| !it.statements.is_empty()).collect()),
            sources,
            files,
        })
    }

    pub fn sources(&self) -> impl Iterator<Item = &FileChange> {
        self.sources.iter().map(|&at| &self.files[at])
    }

    /// What a job of `suite` is to measure.
    pub fn lines_for(&self, suite: &Suite) -> Option<Arc<Vec<WantedFile>>> {
        let is_measured = suite.kind.is_test() && !suite.without_hooks && !self.wanted.is_empty();
        is_measured.then(|| Arc::clone(&self.wanted))
    }
}

fn between(root: &Path, old: &str, new: &str) -> Option<Vec<FileChange>> {
    let paths = loose::files_between(root, old, new).ok()?;
    let [before, after] = [old, new].map(|commit| history::contents(root, commit, &paths));
    let versions = paths.into_iter().zip(before?.into_iter().zip(after?));
    let content = |bytes: Option<Vec<u8>>| bytes.map(Content::of);
    let change = |(path, (before, after))| FileChange {
        path,
        before: content(before),
        after: content(after),
    };
    Some(versions.map(change).collect())
}

fn changes_source(file: &FileChange) -> bool {
    let path = &file.path;
    if PathRole::of(path) != PathRole::Production
        || Language::of(path).is_none()
        || guard::is_config(path)
        || guard::is_vendored(path)
    {
        return false;
    }
    let Some(grammar) = Grammar::of(path).filter(|_| file.inexact().next().is_none()) else {
        return true;
    };
    let outlines = file.texts().map(|text| Outline::parse(grammar, text));
    let [old, new] = outlines.each_ref().map(|outline| {
        let tokens = match grammar {
            Grammar::Rust => guard::rust::production_code(outline),
            _ => outline.root().tokens().collect(),
        };
        // In Python, a statement can leave its block without a change to any token.
        let depth = |it: &crate::source::outline::SyntaxNode| match grammar {
            Grammar::Python => it.ancestors().count(),
            _ => 0,
        };
        Vec::from_iter(tokens.iter().map(|it| (it.text(), depth(it))))
    });
    old != new
}

/// `None` if the lines of `file` cannot be measured.
pub fn wanted(file: &FileChange) -> Option<WantedFile> {
    Language::of(&file.path).filter(|it| lines::LANGUAGES.contains(it))?;
    let (grammar, [_, text]) = (Grammar::of(&file.path)?, file.texts());
    Some(WantedFile {
        path: file.path.clone(),
        statements: statements::on_lines(grammar, text, &file.changed_lines())?,
    })
}
