//! Lets a finding through for a stated reason, in the change that adds its `[[waiver]]` and in no later one.

use std::path::Path;

use itertools::Itertools;

use crate::base::error::InputError;
use crate::model::issue::{Issue, IssueKind, Position};
use crate::model::note::Note;
use crate::project::config::{self, Config};
use crate::project::waiver::Waiver;
use crate::source::change::{Change, FileChange};

/// Those in the `regress.toml` of one repo, after a change.
#[derive(Default)]
pub struct Waivers {
    added: Vec<Waiver>,
    /// They were there before the change.
    spent: Vec<Waiver>,
}

impl Waivers {
    /// `changes` are those of the repo at `root`.
    pub fn of(root: &Path, changes: &[FileChange]) -> Result<Self, InputError> {
        let file = Path::new(config::FILE_NAME);
        let Some(change) = changes.iter().find(|change| change.path == file) else {
            let spent = Config::load(root).unwrap_or_default().waivers;
            let added = Vec::new();
            return Ok(Self { added, spent });
        };
        let [old_text, _] = change.texts();
        let mut old = Config::parse(file, old_text).map(|config| config.waivers);
        let was_there = |new: &Waiver| match &mut old {
            Ok(old) => {
                let same = old.iter().position(|it| is_same(it, new));
                same.map(|at| old.swap_remove(at)).is_some()
            }
            // Mending the file does not make its waivers new.
            Err(_) => old_text.split_whitespace().join(" ").contains(&new.reason),
        };
        let (spent, added) = (Config::load(root)?.waivers.into_iter()).partition(was_there);
        Ok(Self { added, spent })
    }

    /// Where the change is all that is not committed yet.
    pub fn of_uncommitted(root: &Path) -> Result<Self, InputError> {
        if Config::load(root)?.waivers.is_empty() {
            return Ok(Self::default());
        }
        let mut change = Change::since(root, "HEAD")?;
        change.retain(|file| file == Path::new(config::FILE_NAME));
        Self::of(root, &change.read()?)
    }

    /// Waives `issue` if one of the added waivers is for it.
    pub fn apply(&self, issue: &mut Issue) {
        if let Some(waiver) = self.added.iter().find(|waiver| is_for(waiver, issue)) {
            issue.waive(&waiver.reason);
        }
    }

    /// Says which waivers do not do what their author will expect of them. `issues` have been through [`Self::apply`].
    pub fn notes(&self, root: &Path, issues: &[Issue]) -> Vec<Note> {
        let note = |waiver: &Waiver, problem: &str| {
            let place = Position::new(root.join(config::FILE_NAME), Some(waiver.line));
            Note::warning(format!("{place}: {} {problem}", subject(waiver)))
        };
        let unused = (self.added.iter())
            .filter(|waiver| !issues.iter().any(|issue| is_for(waiver, issue)))
            .map(|waiver| note(waiver, "fits no finding. Correct it, or remove it."));
        let blocking = || issues.iter().filter(|issue| issue.waiver.is_none());
        let too_old = (self.spent.iter())
            .filter(|waiver| blocking().any(|issue| is_for(waiver, issue)))
            .map(|waiver| note(waiver, "is older than this change. Write a new one."));
        unused.chain(too_old).collect()
    }

    /// For a change by the loop's fixer, which may not excuse itself.
    pub fn as_findings(&self, repo: &str) -> Vec<Issue> {
        let finding = |waiver: &Waiver| {
            let (subject, reason) = (subject(waiver), &waiver.reason);
            let description = format!("{subject} was written by the fixer. Its reason: {reason}");
            let place = Position::new(config::FILE_NAME, Some(waiver.line));
            Issue::new(IssueKind::WaiverAdded, repo, description).at(Some(place))
        };
        self.added.iter().map(finding).collect()
    }
}

fn is_same(a: &Waiver, b: &Waiver) -> bool {
    (a.kind, &a.file, &a.reason) == (b.kind, &b.file, &b.reason)
}

fn is_for(waiver: &Waiver, issue: &Issue) -> bool {
    waiver.kind == issue.kind && issue.location.iter().any(|it| it.file == waiver.file)
}

fn subject(Waiver { kind, file, .. }: &Waiver) -> String {
    format!("The waiver of `{kind}` in {}", file.display())
}
