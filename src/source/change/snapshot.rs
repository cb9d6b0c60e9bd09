//! A working tree at one moment, to compare with later.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::{Change, Content};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::git::{Listing, history, listing};

/// Where git cannot say what is ignored, these stand in.
const GENERATED: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];

pub struct Snapshot {
    root: PathBuf,
    /// It holds every file that `saved` does not.
    commit: Option<String>,
    is_watched: fn(&Path) -> bool,
    /// Each file's [`digest`] and content.
    saved: BTreeMap<PathBuf, (Option<Vec<u8>>, Option<Content>)>,
}

impl Snapshot {
    /// Of the files that git ignores, it holds only those for which `is_watched` holds, and none in an ignored folder.
    pub fn take(root: &Path, is_watched: fn(&Path) -> bool) -> Result<Self, InputError> {
        let commit = history::commit(root, "HEAD");
        let save = |path: PathBuf| {
            let file = root.join(&path);
            (path, (digest(&file), Content::read(&file)))
        };
        let mut files = uncommitted(root, commit.as_deref())?;
        files.extend(ignored(root, is_watched));
        Ok(Self {
            root: root.to_owned(),
            saved: files.into_iter().map(save).collect(),
            commit,
            is_watched,
        })
    }

    /// What has changed since it was taken, committed or not.
    pub fn change(self) -> Result<Change, InputError> {
        let Self { root, commit, .. } = self;
        let mut files = uncommitted(&root, commit.as_deref())?;
        files.extend(ignored(&root, self.is_watched));
        let mut saved = BTreeMap::new();
        for (path, (then, content)) in self.saved {
            if digest(&root.join(&path)) == then {
                files.remove(&path);
            } else {
                files.insert(path.clone());
                saved.insert(path, content);
            }
        }
        Ok(Change {
            root,
            files,
            commit,
            saved,
        })
    }
}

/// The files that may differ from the commit; all of them if there is none.
fn uncommitted(root: &Path, commit: Option<&str>) -> Result<BTreeSet<PathBuf>, InputError> {
    match (Listing::read(root), commit) {
        (Ok(listing), Some(commit)) => {
            let mut files = Change::of_tracked_since(root, commit)?.files;
            // These include the untracked files, and those that git was told not to look at.
            files.extend(listing.unindexed().map(Into::into));
            Ok(files)
        }
        (Ok(listing), None) => Ok(listing.files().map(Into::into).collect()),
        (Err(error), Some(_)) => Err(error.in_repo(root)),
        (Err(_), None) => Ok(walk(root)),
    }
}

/// Without git, [`walk`] stands in.
fn ignored(root: &Path, is_watched: fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut files = listing::ignored(root).unwrap_or_default();
    files.retain(|file| is_watched(file) && root.join(file).is_file());
    files
}

fn walk(root: &Path) -> BTreeSet<PathBuf> {
    ignore::WalkBuilder::new(root)
        .hidden(false)
        .parents(false)
        .require_git(false)
        .filter_entry(|entry| !GENERATED.iter().any(|name| entry.file_name() == *name))
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
        .map(|entry| files::relative(entry.path(), root))
        .collect()
}

/// Of a file's permissions and exact bytes. `None` if nothing is there.
fn digest(path: &Path) -> Option<Vec<u8>> {
    let metadata = path.symlink_metadata().ok()?;
    let mut digest = Sha256::new().chain_update(metadata.mode().to_le_bytes());
    if let Ok(target) = path.read_link() {
        digest.update(target.as_os_str().as_encoded_bytes());
    }
    match files::read_bytes(path, files::TEXT_LIMIT) {
        Ok(bytes) => digest.update(bytes.unwrap_or_default()),
        Err(_) => digest.update(format!("{:?}", metadata.modified().ok())),
    }
    Some(digest.finalize().to_vec())
}
