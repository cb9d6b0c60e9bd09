//! What is remembered of an agent's session: the tree that it started from, and how its last stops ended.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{io, thread};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::start::NotedRepo;
use crate::base::git::loose::{LooseCommits, TreeFile};
use crate::base::git::status::TreeStatus;
use crate::base::git::{self, base, history, listing};
use crate::base::{files, plugin};
use crate::project::Repo;
use crate::store::{self, Entry, Store};
use crate::workflows::verdict::{Stop, StopKind};
use crate::workflows::verify::AgentWork;

/// A larger file that is not committed is left out of the note, and so counts as the agent's.
const LARGEST_FILE: u64 = files::TEXT_LIMIT;

pub struct Session {
    store: Option<Store>,
    key: String,
    stops: Stops,
}

/// Each repo as it was at the start.
#[derive(Serialize, Deserialize)]
pub struct TreeNote(Vec<NotedRepo>);

/// It is apart from the note, which may be large, as each stop reads it.
#[derive(Default, Serialize, Deserialize)]
struct Stops {
    /// What identifies the tree at the start.
    start: Option<String>,
    work: AgentWork,
    /// The tree of which the agent has just been asked to tell the person.
    passed_on: Option<String>,
    /// How many were blocked in a row.
    blocks: u32,
    /// The last one that was let through after a verdict, with what identifies its tree.
    last: Option<(String, Ending)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Ending {
    Passed,
    /// With what the person was told.
    GivenUp(String),
}

impl Entry for TreeNote {
    const KIND: &str = "start";
}

impl Entry for Stops {
    const KIND: &str = "stops";
}

impl Session {
    pub fn open(id: &str, repos: &[Repo]) -> Self {
        let mut roots = Vec::from_iter(repos.iter().map(|it| it.root.to_string_lossy()));
        roots.sort();
        let key = store::key(&[id, &roots.join("\0")]);
        let store = Store::open();
        Self {
            stops: (store.as_ref().and_then(|it| it.read(&key))).unwrap_or_default(),
            store,
            key,
        }
    }

    /// A session starts again when it is resumed or compacted, and its work so far must still be judged.
    pub fn note_start(&mut self, repos: &[Repo]) -> Result<(), Stop> {
        let is_known =
            self.stops.start.is_some() || self.stops.last.is_some() || self.stops.blocks > 0;
        let Some(store) = self.store.as_ref().filter(|_| !is_known) else {
            return Ok(());
        };
        // Taken first, since the times of files lag behind this clock.
        let started = SystemTime::now();
        let note = |repo: &Repo| -> Result<_, Stop> {
            let TreeStatus { head, mut files } = status(&repo.root)?;
            let size = |file: &PathBuf| {
                repo.root
                    .join(file)
                    .symlink_metadata()
                    .map_or(0, |it| it.len())
            };
            files.retain(|file| size(file) <= LARGEST_FILE);
            let read = files
                .iter()
                .filter_map(|it| TreeFile::read(&repo.root, it).ok()?);
            Ok(NotedRepo {
                root: repo.root.clone(),
                head,
                branch: history::branch(&repo.root),
                uncommitted: read.collect(),
            })
        };
        store.write(
            &self.key,
            &TreeNote(repos.iter().map(note).collect::<Result<_, _>>()?),
        );
        self.stops.start = Some(TreeNote::identify(repos)?);
        self.stops.work.started = Some(started);
        self.save();
        Ok(())
    }

    pub fn work(&self) -> &AgentWork {
        &self.stops.work
    }

    /// Makes the noted trees the bases of `verify`.
    pub fn pin_start(&self, commits: &LooseCommits) -> Result<(), Stop> {
        let note: Option<TreeNote> = self.store.as_ref().and_then(|it| it.read(&self.key));
        if note.is_none() && self.stops.start.is_some() {
            // Against another base, what the agent has committed might go unjudged.
            let cause = "The note of the session's start is lost. Run `regress verify --base REF`.";
            return Err(Stop::new(StopKind::InvalidInput, cause));
        }
        for repo in note.into_iter().flat_map(|it| it.0) {
            let root = repo.root.clone();
            let commit =
                (repo.base(self.stops.work.started, commits)).map_err(|it| it.in_repo(&root))?;
            base::pin(&root, commit);
        }
        Ok(())
    }

    /// `None` if `tree` has yet to be judged.
    pub fn ending_of(&self, tree: &str) -> Option<Ending> {
        let last = self.stops.last.clone().filter(|(own, _)| own == tree);
        let start = self.stops.start.as_ref().filter(|own| *own == tree);
        start
            .map(|_| Ending::Passed)
            .or(last.map(|(_, ending)| ending))
    }

    pub fn end(&mut self, tree: String, ending: Ending) {
        (self.stops.blocks, self.stops.last) = (0, Some((tree, ending)));
        self.stops.work.failed_files.clear();
        self.save();
    }

    pub fn end_blocks(&mut self) {
        if std::mem::take(&mut self.stops.blocks) > 0 {
            self.stops.work.failed_files.clear();
            self.save();
        }
    }

    /// How many stops were blocked right before this one. `None` if the count cannot be kept.
    pub fn count_block(&mut self, failed_files: &[PathBuf]) -> Option<u32> {
        for file in failed_files.iter().filter(|it| it.to_str().is_some()) {
            let noted = self.stops.work.failed_files.entry(file.clone());
            noted.or_insert_with(|| files::text_or_empty(file));
        }
        let earlier = self.stops.blocks;
        self.stops.blocks = earlier.saturating_add(1);
        self.save();
        let kept: Stops = self.store.as_ref()?.read(&self.key)?;
        (kept.blocks > earlier).then_some(earlier)
    }

    /// Notes that the agent is asked to tell the person of `tree`. False if that cannot be kept.
    pub fn pass_on(&mut self, tree: String) -> bool {
        self.stops.passed_on = Some(tree);
        self.save();
        let kept: Option<Stops> = self.store.as_ref().and_then(|it| it.read(&self.key));
        kept.is_some_and(|it| it.passed_on.is_some())
    }

    pub fn has_passed_on(&self, tree: &str) -> bool {
        self.stops.passed_on.as_deref() == Some(tree)
    }

    /// Whether the agent had been asked to.
    pub fn end_passing_on(&mut self) -> bool {
        let was_asked = self.stops.passed_on.take().is_some();
        if was_asked {
            self.save();
        }
        was_asked
    }

    fn save(&self) {
        if let Some(store) = &self.store {
            store.write(&self.key, &self.stops);
        }
    }
}

impl TreeNote {
    /// A hash of the commits of `repos`, and of all that differs from them.
    pub fn identify(repos: &[Repo]) -> Result<String, Stop> {
        let mut roots = Vec::from_iter(repos.iter().map(|it| &it.root));
        roots.sort();
        let mut hash = Xxh3::new();
        roots
            .iter()
            .try_for_each(|root| add_tree(&mut hash, root))?;
        Ok(format!("{:032x}", hash.digest128()))
    }
}

fn add_tree(hash: &mut Xxh3, root: &Path) -> Result<(), Stop> {
    let TreeStatus { head, files } = status(root)?;
    hash.update(head.unwrap_or_default().as_bytes());
    for path in files.iter().map(|file| root.join(file)) {
        hash.update(path.as_os_str().as_bytes());
        let found = path.symlink_metadata().ok();
        let content = match &found {
            _ if git::is_repo(&path) => Ok(add_tree(hash, &path).map(|()| Vec::new())?),
            Some(it) if it.is_symlink() => path
                .read_link()
                .map(|it| it.as_os_str().as_bytes().to_vec()),
            Some(it) if it.is_file() && it.len() <= LARGEST_FILE => std::fs::read(&path),
            _ => Err(io::ErrorKind::Other.into()),
        };
        let stamp = || {
            format!(
                "{:?}",
                found.as_ref().map(|it| (it.len(), it.modified().ok()))
            )
        };
        let content = content.unwrap_or_else(|_| stamp().into_bytes());
        hash.update(
            format!(
                "\0{:?} {}\0",
                found.as_ref().map(MetadataExt::mode),
                content.len()
            )
            .as_bytes(),
        );
        hash.update(&content);
    }
    Ok(())
}

fn status(root: &Path) -> Result<TreeStatus, Stop> {
    // Side by side, as every stop waits for both.
    let (status, unwatched) = thread::scope(|scope| {
        let unwatched = scope.spawn(|| listing::unwatched(root).unwrap_or_default());
        (TreeStatus::read(root), unwatched.join())
    });
    let TreeStatus { head, mut files } = status.map_err(|it| it.in_repo(root))?;
    files.extend(unwatched.unwrap_or_default());
    files.retain(|file| !file.starts_with(plugin::FOLDER));
    Ok(TreeStatus { head, files })
}
