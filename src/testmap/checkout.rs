//! One repo's files as they are now, compared with the map's snapshot of them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::schema::Snapshot;
use crate::files;
use crate::git::{self, Filters, Listing};

pub struct Checkout<'a> {
    root: PathBuf,
    listing: Listing,
    snapshot: Option<&'a Snapshot>,
    /// Real paths, by folder. Most files share theirs with many others.
    folders: HashMap<String, PathBuf>,
    files: HashMap<String, File>,
}

pub struct File {
    pub real: PathBuf,
    pub state: State,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Unchanged,
    /// Also a file that has no snapshot.
    Changed,
    /// Missing, or not a regular file.
    Gone,
}

impl<'a> Checkout<'a> {
    /// `root` is a real path.
    pub fn new(root: PathBuf, listing: Listing, snapshot: Option<&'a Snapshot>) -> Self {
        Self {
            root,
            listing,
            snapshot,
            folders: HashMap::new(),
            files: HashMap::new(),
        }
    }

    /// Follows `path`, so that [`Checkout::file`] knows it. False if a link leads out of the repo.
    pub fn follow(&mut self, path: &str) -> bool {
        if let Some(known) = self.files.get(path) {
            return known.real.starts_with(&self.root);
        }
        let indexed = self.listing.indexed(path);
        let real = if indexed.is_some() {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let resolve = || files::real_path(&self.root.join(folder));
            let folder = self
                .folders
                .entry(folder.to_owned())
                .or_insert_with(resolve);
            folder.join(name)
        } else {
            files::real_path(&self.root.join(path))
        };
        let is_inside = real.starts_with(&self.root);
        // A name that is not UTF-8 cannot be looked up, but git has just seen the file.
        let state = match indexed {
            Some(id) if self.recorded(path) == Some(id) => State::Unchanged,
            None if !real.is_file() && !path.contains(char::REPLACEMENT_CHARACTER) => State::Gone,
            _ => State::Changed,
        };
        self.files.insert(path.to_owned(), File { real, state });
        is_inside
    }

    /// Also follows the files that may differ from the snapshot and that `matters` wants, then settles which do.
    pub fn compare(&mut self, matters: impl Fn(&Path) -> bool) {
        if self.snapshot.is_none() {
            return;
        }
        let suspects: Vec<_> = (self.listing.files())
            .filter(|&(path, id)| id.is_none() || id != self.recorded(path))
            .filter(|&(path, _)| !is_left_out(path) && matters(&self.root.join(path)))
            .map(|(path, _)| path.to_owned())
            .collect();
        for path in &suspects {
            self.follow(path);
        }
        let links = self.unmoved_links();
        for (_, target) in &links {
            self.follow(target);
        }
        // The make-it-work plugin hashes an uncommitted file's bytes as they are.
        for filters in [Filters::Applied, Filters::Skipped] {
            let paths: Vec<_> = (self.unsettled())
                .filter(|(_, file)| file.real.starts_with(&self.root))
                .map(|(path, _)| path)
                .collect();
            let ids = git::blob_ids(&self.root, &paths, filters);
            let same: Vec<_> = (paths.iter().zip(&ids))
                .filter(|&(path, id)| self.recorded(path) == Some(id))
                .map(|(&path, _)| path.to_owned())
                .collect();
            same.iter().for_each(|path| self.mark_unchanged(path));
        }
        for (link, target) in &links {
            if self
                .file(target)
                .is_none_or(|file| file.state == State::Unchanged)
            {
                self.mark_unchanged(link);
            }
        }
    }

    pub fn file(&self, path: &str) -> Option<&File> {
        self.files.get(path)
    }

    /// The blob ID in the snapshot.
    pub fn recorded(&self, path: &str) -> Option<&'a str> {
        self.snapshot?.files.get(path).map(String::as_str)
    }

    /// The followed files that are new or changed since the snapshot: the path in the repo, the full one, the real one.
    pub fn changed(&self) -> impl Iterator<Item = (&str, PathBuf, &Path)> {
        (self.files.iter())
            .filter(|(path, file)| {
                file.state == State::Changed && self.snapshot.is_some() && !is_left_out(path)
            })
            .map(|(path, file)| (&**path, self.root.join(path), &*file.real))
    }

    /// The files that only hashing can tell from their snapshot.
    fn unsettled(&self) -> impl Iterator<Item = (&str, &File)> {
        (self.files.iter())
            .filter(|(path, file)| file.state == State::Changed && self.recorded(path).is_some())
            .map(|(path, file)| (&**path, file))
    }

    /// The links whose text is as recorded, each with its target. Such a link has changed only if its target has.
    fn unmoved_links(&self) -> Vec<(String, String)> {
        self.unsettled()
            .filter(|(path, _)| git::link_id(&self.root, path).as_deref() == self.recorded(path))
            .filter_map(|(path, file)| {
                let target = file.real.strip_prefix(&self.root).ok()?.to_str()?;
                Some((path.to_owned(), target.to_owned()))
            })
            .collect()
    }

    fn mark_unchanged(&mut self, path: &str) {
        if let Some(file) = self.files.get_mut(path) {
            file.state = State::Unchanged;
        }
    }
}

/// Whether snapshots leave `path` out, because keeping the map changes it.
pub fn is_left_out(path: &str) -> bool {
    [super::PATH, "TEST-MAP.md", ".claude/testing/TEST-MAP.md"].contains(&path)
        || path.starts_with("make-it-work/")
}
