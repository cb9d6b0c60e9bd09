//! The files under watch. An event only says when to look: what has changed is told by comparing the files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use xxhash_rust::xxh3::xxh3_64;

use crate::base::files::{self, MIB};
use crate::base::words::lists;
use crate::runners::signs;
use crate::source::language::INSTALLED;
use crate::workflows::run::OwnFiles;

/// An editor saves in several steps, and a formatter saves several files.
const SETTLING: Duration = Duration::from_millis(60);

/// How often to look where the system gives no events.
const POLLING: Duration = Duration::from_secs(1);

/// A larger file counts as edited whenever it is written.
const LARGEST_HASHED: u64 = MIB;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileEvent {
    Created,
    Edited,
    Deleted,
    /// Written with the content that it had.
    Touched,
}

pub type Changes = Vec<(PathBuf, FileEvent)>;

struct FileState {
    stamp: (Option<SystemTime>, u64),
    hash: Option<u64>,
}

pub struct WatchedTree {
    roots: Vec<PathBuf>,
    own_files: OwnFiles,
    files: BTreeMap<PathBuf, FileState>,
    /// `None` once the system has refused, as it does past its limit of watches.
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// The paths that each event names.
    events: Receiver<Vec<PathBuf>>,
    looked_at: Instant,
}

impl WatchedTree {
    pub fn new(roots: Vec<PathBuf>, own_files: OwnFiles) -> Self {
        let (sender, events) = mpsc::channel();
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            // Reading the files to compare them is an event too.
            if !event.as_ref().is_ok_and(|it| it.kind.is_access()) {
                let _ = sender.send(event.map(|it| it.paths).unwrap_or_default());
            }
        });
        let mut tree = Self {
            roots,
            own_files,
            files: BTreeMap::new(),
            watcher: watcher.ok(),
            watched: BTreeSet::new(),
            events,
            looked_at: Instant::now(),
        };
        tree.changes();
        tree
    }

    /// What has changed, if there is a sign of that within `limit`.
    pub fn wait(&mut self, limit: Duration) -> Changes {
        if self.watcher.is_none() {
            thread::sleep(limit);
            let is_due = self.looked_at.elapsed() > POLLING;
            return if is_due { self.changes() } else { Vec::new() };
        }
        let Ok(first) = self.events.recv_timeout(limit) else {
            return Vec::new();
        };
        thread::sleep(SETTLING);
        let mut matters = false;
        for paths in [first].into_iter().chain(self.events.try_iter()) {
            let is_near =
                |path: &PathBuf| path.parent().is_some_and(|it| self.watched.contains(it));
            matters |= paths.is_empty() || paths.iter().any(is_near);
            // A folder that was deleted and made again has lost its watch.
            for path in &paths {
                self.watched.remove(path);
            }
        }
        if matters { self.changes() } else { Vec::new() }
    }

    /// What has changed since it last looked.
    pub fn changes(&mut self) -> Changes {
        let mut before = std::mem::take(&mut self.files);
        let mut changes = Vec::new();
        for entry in self.walk() {
            let Ok(found) = fs::metadata(entry.path()) else {
                continue;
            };
            if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                self.watch(entry.path());
            }
            let path = entry.into_path();
            if !found.is_file() || self.files.contains_key(&path) {
                continue;
            }
            let stamp = (found.modified().ok(), found.len());
            let state = match before.remove(&path) {
                Some(old) if old.stamp == stamp => old,
                old => {
                    let bytes = files::read_bytes(&path, LARGEST_HASHED).ok().flatten();
                    let hash = bytes.map(|bytes| xxh3_64(&bytes));
                    let event = match old {
                        None => FileEvent::Created,
                        Some(old) if hash.is_some() && old.hash == hash => FileEvent::Touched,
                        Some(_) => FileEvent::Edited,
                    };
                    changes.push((path.clone(), event));
                    FileState { stamp, hash }
                }
            };
            self.files.insert(path, state);
        }
        changes.extend(before.into_keys().map(|path| (path, FileEvent::Deleted)));
        changes.retain(|(path, _)| !self.own_files.holds(path));
        self.looked_at = Instant::now();
        changes
    }

    fn walk(&self) -> impl Iterator<Item = ignore::DirEntry> + use<> {
        let counts = |entry: &ignore::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_of_editor = name.ends_with(['~', '#'])
                || name.starts_with(".#")
                || name.ends_with(".swp")
                || name.ends_with(".swx");
            !is_of_editor && !lists(INSTALLED, &name) && !signs::is_cache(&name)
        };
        self.roots.clone().into_iter().flat_map(move |root| {
            let mut walk = ignore::WalkBuilder::new(root);
            walk.hidden(false)
                .ignore(false)
                .require_git(false)
                .parents(false);
            walk.filter_entry(counts).build().flatten()
        })
    }

    /// On Linux each folder takes one of a limited number of watches, so the ignored ones get none.
    fn watch(&mut self, folder: &Path) {
        let is_new = self.watched.insert(folder.to_owned());
        let mode = match cfg!(target_os = "linux") {
            true => RecursiveMode::NonRecursive,
            false if self.roots.iter().any(|root| root == folder) => RecursiveMode::Recursive,
            false => return,
        };
        let is_refused =
            |it: &mut RecommendedWatcher| it.watch(folder, mode).is_err() && folder.exists();
        self.watcher
            .take_if(|watcher| is_new && is_refused(watcher));
    }
}
