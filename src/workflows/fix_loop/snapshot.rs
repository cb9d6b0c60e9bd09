//! A working tree at one moment, to compare with later. Git's index and objects are only read.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::base::error::InputError;
use crate::base::files;
use crate::base::git::{Listing, history};
use crate::workflows::guard::{self, FileChange};

/// Where git cannot say what is ignored, these stand in.
const GENERATED: [&str; 5] = [".git", ".venv", "__pycache__", "node_modules", "target"];

pub struct Snapshot {
    root: PathBuf,
    /// It holds every file that `loose` does not.
    commit: Option<String>,
    loose: BTreeMap<PathBuf, Version>,
}

#[derive(PartialEq)]
struct Version {
    /// `None` where there is no file.
    text: Option<String>,
    /// Of what the text leaves out: exact bytes and permissions.
    digest: Vec<u8>,
}

impl Snapshot {
    pub fn take(root: &Path) -> Result<Self, InputError> {
        let mut snapshot = Self {
            root: root.to_owned(),
            commit: history::commit(root, "HEAD"),
            loose: BTreeMap::new(),
        };
        for path in snapshot.loose_paths()? {
            let version = Version::read(&root.join(&path));
            snapshot.loose.insert(path, version);
        }
        Ok(snapshot)
    }

    /// What has changed since it was taken, committed or not.
    pub fn changes(mut self) -> Result<Vec<FileChange>, InputError> {
        let mut fresh = Vec::from_iter(self.loose_paths()?);
        fresh.retain(|path| !self.loose.contains_key(path));
        let committed = match &self.commit {
            Some(commit) => history::contents(&self.root, commit, &fresh).ok_or(self.lost())?,
            None => vec![None; fresh.len()],
        };
        for (path, bytes) in fresh.into_iter().zip(committed) {
            let text = bytes.map(files::decode);
            let digest = Vec::new();
            self.loose.insert(path, Version { text, digest });
        }
        let change = |(path, before): (PathBuf, Version)| {
            let after = Version::read(&self.root.join(&path));
            (before != after).then_some(FileChange {
                path,
                before: before.text,
                after: after.text,
            })
        };
        Ok(self.loose.into_iter().filter_map(change).collect())
    }

    /// The files that may differ from the commit; all of them if there is none.
    fn loose_paths(&self) -> Result<BTreeSet<PathBuf>, InputError> {
        let listing = Listing::read(&self.root);
        let Some(commit) = &self.commit else {
            return Ok(match listing {
                Ok(listing) => listing.files().map(Into::into).collect(),
                Err(_) => walk(&self.root),
            });
        };
        let listing = listing.map_err(|error| error.in_repo(&self.root))?;
        let mut paths = history::changed_since(&self.root, commit).ok_or(self.lost())?;
        // These include the files that git was told to assume unchanged.
        paths.extend(listing.unindexed().map(Into::into));
        Ok(paths)
    }

    fn lost(&self) -> InputError {
        let cause = "git cannot tell what has changed in it";
        InputError::new(&self.root, cause, "Check `git status` there.")
    }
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

impl Version {
    fn read(path: &Path) -> Self {
        let digest = path.symlink_metadata().map(|metadata| {
            let digest = Sha256::new().chain_update(metadata.mode().to_le_bytes());
            match files::read_bytes(path, files::TEXT_LIMIT) {
                Ok(bytes) => digest.chain_update(bytes.unwrap_or_default()),
                Err(_) => digest.chain_update(format!("{:?}", metadata.modified().ok())),
            }
        });
        Self {
            // A file that cannot be read holds no test.
            text: guard::current(path).unwrap_or(Some(String::new())),
            digest: digest.map_or(Vec::new(), |digest| digest.finalize().to_vec()),
        }
    }
}
