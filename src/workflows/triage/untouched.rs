//! The tests that ran none of the code that has changed since the base, by their suite's record.
//!
//! The record has today's code, so the change is followed backwards: as if the base were an edit of it.

use std::path::Path;

use crate::plan::{ComparedRecord, Job};
use crate::select::changed::{Reached, TestIndex};
use crate::source::change::FileChange;
use crate::source::parts::CodeParts;
use crate::source::{Base, RepoState};
use crate::store::uses::{
    Access, ChangedFile, Completeness, FileContent, KnownFile, Standing, Usage, Use, is_passed_over,
};
use crate::workflows::verdict::Failure;

pub struct UntouchedTests {
    usage: Usage,
    /// Those whose entry is outdated, and those that the change reaches.
    reached: [Reached; 2],
    /// The uses of ignored files, any of which may have been built from a changed one.
    of_ignored: Vec<Use>,
}

impl UntouchedTests {
    /// `None` unless the change lies in the repo of `job` alone, and the record is of today's files.
    pub fn find(job: &Job, repos: &[RepoState]) -> Option<Self> {
        let own = repos.iter().find(|repo| repo.root == job.suite.root)?;
        let is_clear = |repo: &RepoState| {
            matches!(repo.base, Base::At(_)) && repo.is_unchanged() == (repo.root != own.root)
        };
        repos.iter().all(is_clear).then_some(())?;
        let mut record = ComparedRecord::read(&job.suite)?;
        let is_own_file = |it: &ChangedFile| {
            let file = &record.files[it.index];
            file.is_listed && !file.is_output
        };
        if record.changed.iter().any(is_own_file)
            || record.usage.completeness == Completeness::Fault
        {
            return None;
        }
        // A failure says nothing of what reaches a test.
        let tests = (record.usage.test_files.iter_mut()).flat_map(|file| &mut file.tests);
        for test in tests.filter(|it| it.standing == Standing::Failed) {
            test.standing = Standing::Passed;
        }
        let outdated = record.reach().ok()?;
        let mut changed = Vec::new();
        for file in own.changed.clone()?.read().ok()? {
            changed.extend(backwards(&file, &record.files)?);
        }
        (record.changed, record.variables) = (changed, Vec::new());
        let ignored = record.files.iter().filter(|it| is_ignored(it));
        let uses =
            |it: &KnownFile| [Access::Loaded, Access::Read].map(|by| Use::path(by, it.path()));
        Some(Self {
            reached: [outdated, record.reach().ok()?],
            of_ignored: ignored.flat_map(uses).collect(),
            usage: record.usage,
        })
    }

    pub fn has(&self, failure: &Failure) -> bool {
        let file = failure.file.as_deref().filter(|_| !failure.outside_tests);
        let Some(at) = file.and_then(|file| self.usage.file_index(file)) else {
            return false;
        };
        let file = &self.usage.test_files[at];
        let name = failure.target.as_ref().and_then(|it| it.test.as_ref());
        let own = (file.tests.iter()).position(|test| {
            test.name.is_empty() || name.is_some_and(|name| name.identity == test.name)
        });
        own.is_some_and(|own| !file.is_due && self.is_untouched((at, own)))
    }

    fn is_untouched(&self, index @ (file, test): TestIndex) -> bool {
        let file = &self.usage.test_files[file];
        let all = [&self.usage.shared, &file.loading, &file.tests[test].uses];
        let mut unclear = self.of_ignored.iter().chain([&Use::ANYTHING]);
        !unclear.any(|used| all.iter().any(|uses| uses.has(*used)))
            && self.reached.iter().all(|it| !it.tests.contains_key(&index))
    }
}

fn is_ignored(file: &KnownFile) -> bool {
    let path = file.path();
    !file.is_listed
        && matches!(file.state.content, FileContent::File(_))
        && path.is_relative()
        && !path.starts_with("..")
        && !path.iter().any(is_passed_over)
}

/// What `change` means to a record with these `files`. `None` if it cannot say, as for a deleted file.
fn backwards(change: &FileChange, files: &[KnownFile]) -> Option<Vec<ChangedFile>> {
    let index = KnownFile::find(files, &change.path)?;
    let content @ FileContent::File(_) = files[index].state.content else {
        return None;
    };
    let Some(before) = &change.before else {
        // Each folder above a new file may have a new entry, or be new itself.
        let paths = change.path.ancestors().chain([Path::new(".")]);
        let new = |index| ChangedFile {
            index,
            before: FileContent::Absent,
            code: None,
        };
        let known = paths.filter_map(|path| KnownFile::find(files, path));
        return Some(known.map(new).collect());
    };
    // What a new import does is not seen from this side, so the file then counts as a whole.
    let imports = files[index].code().map(|now| now.imports);
    let code = CodeParts::parse(&change.path, &before.text).filter(|old| {
        before.inexact.is_none() && files[index].has_current_code() && imports == Some(old.imports)
    });
    Some(vec![ChangedFile {
        index,
        before: content,
        code,
    }])
}
