//! One repo's files as they are now, compared with the map's snapshot of them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use self::FileState::{Changed, Gone, Unchanged};
use super::schema::MapSnapshot;
use crate::base::git::{self, Filters, Listing};
use crate::base::{files, plugin};

pub struct Drift<'a> {
    root: PathBuf,
    listing: Listing,
    snapshot: Option<&'a MapSnapshot>,
    /// The listed files that may differ from the snapshot.
    suspects: HashSet<String>,
    /// By folder, its real path and whether that is inside the repo. Most files share theirs with many others.
    folders: HashMap<String, (PathBuf, bool)>,
    /// The followed files, except the many that the index shows to be unchanged.
    files: HashMap<String, FollowedFile>,
}

#[derive(Clone)]
pub struct FollowedFile {
    pub real: PathBuf,
    pub state: FileState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileState {
    Unchanged,
    /// Also a file that has no snapshot.
    Changed,
    /// Missing, or not a regular file.
    Gone,
}

impl<'a> Drift<'a> {
    /// `root` is a real path.
    pub fn new(root: PathBuf, listing: Listing, snapshot: Option<&'a MapSnapshot>) -> Self {
        let suspects = snapshot
            .iter()
            .flat_map(|snapshot| listing.unlike(&snapshot.files));
        Self {
            suspects: suspects.map(str::to_owned).collect(),
            root,
            listing,
            snapshot,
            folders: HashMap::new(),
            files: HashMap::new(),
        }
    }

    /// Follows `path`, so that [`Drift::file`] knows it. False if a link leads out of the repo.
    pub fn follow(&mut self, path: &str) -> bool {
        if let Some(known) = self.files.get(path) {
            return known.real.starts_with(&self.root);
        }
        let (real, state) = if self.listing.indexed(path).is_some() {
            let is_as_recorded = self.is_as_recorded(path);
            let (folder, name) = split(path);
            let (folder, is_inside) = self.resolve(folder);
            if is_as_recorded {
                return *is_inside;
            }
            (folder.join(name), Changed)
        } else {
            let real = files::real_path(&self.root.join(path));
            // A name that is not UTF-8 cannot be looked up, but git has just seen the file.
            let is_gone = !real.is_file() && !path.contains(char::REPLACEMENT_CHARACTER);
            (real, if is_gone { Gone } else { Changed })
        };
        let is_inside = real.starts_with(&self.root);
        self.files
            .insert(path.to_owned(), FollowedFile { real, state });
        is_inside
    }

    fn resolve(&mut self, folder: &str) -> &(PathBuf, bool) {
        if !self.folders.contains_key(folder) {
            let real = files::real_path(&self.root.join(folder));
            let is_inside = real.starts_with(&self.root);
            self.folders.insert(folder.to_owned(), (real, is_inside));
        }
        &self.folders[folder]
    }

    /// `path` is listed.
    fn is_as_recorded(&self, path: &str) -> bool {
        self.snapshot.is_some() && !self.suspects.contains(path)
    }

    /// Also follows the files that may differ from the snapshot and that `matters` wants, then settles which do.
    pub fn compare(&mut self, matters: impl Fn(&Path) -> bool) {
        if self.snapshot.is_none() {
            return;
        }
        let suspects: Vec<_> = (self.suspects.iter())
            .filter(|path| !is_left_out(path) && matters(&self.root.join(path)))
            .cloned()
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
            if self.file(target).is_none_or(|file| file.state == Unchanged) {
                self.mark_unchanged(link);
            }
        }
    }

    /// A file that has been followed.
    pub fn file(&self, path: &str) -> Option<FollowedFile> {
        let as_recorded = || {
            let (folder, name) = split(path);
            let (folder, _) = self.folders.get(folder)?;
            (self.listing.has(path) && self.is_as_recorded(path)).then(|| FollowedFile {
                real: folder.join(name),
                state: Unchanged,
            })
        };
        self.files.get(path).cloned().or_else(as_recorded)
    }

    /// Whether there is a snapshot, and `path` is in it or would be.
    pub fn is_known(&self, path: &str) -> bool {
        self.snapshot.is_some() && (self.listing.has(path) || self.recorded(path).is_some())
    }

    /// The blob ID in the snapshot.
    pub fn recorded(&self, path: &str) -> Option<&'a str> {
        self.snapshot?.files.get(path)
    }

    /// The followed files that are new or changed since the snapshot: the path in the repo, the full one, the real one.
    pub fn changed(&self) -> impl Iterator<Item = (&str, PathBuf, &Path)> {
        (self.files.iter())
            .filter(|(path, file)| {
                file.state == Changed && self.snapshot.is_some() && !is_left_out(path)
            })
            .map(|(path, file)| (&**path, self.root.join(path), &*file.real))
    }

    /// The files that only hashing can tell from their snapshot.
    fn unsettled(&self) -> impl Iterator<Item = (&str, &FollowedFile)> {
        (self.files.iter())
            .filter(|(path, file)| file.state == Changed && self.recorded(path).is_some())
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
            file.state = Unchanged;
        }
    }
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether snapshots leave `path` out, because keeping the map changes it.
pub fn is_left_out(path: &str) -> bool {
    [super::PATH, "TEST-MAP.md", ".claude/testing/TEST-MAP.md"].contains(&path)
        || path
            .strip_prefix(plugin::FOLDER)
            .is_some_and(|rest| rest.starts_with('/'))
}
