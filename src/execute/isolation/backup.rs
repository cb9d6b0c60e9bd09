//! A place as the first run left it, to be put back where no overlay could keep further runs from it.
//!
//! A further run writes much what the first one wrote, so only the files that changed last are copied. Someone may
//! go on working meanwhile, so a file that could be theirs is never put back.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use itertools::{EitherOrBoth, Itertools};

use super::places::{Place, PlaceKind};
use crate::base::git::listing;
use crate::base::platform::{self, Interrupts};
use crate::base::plugin;
use crate::base::words::lists;
use crate::runners::signs;
use crate::source::language::Language;

/// How many small files are copied beside those that the first run wrote.
const SPARE_COPIES: usize = 1000;
const SMALL: u64 = 256 * 1024;

/// The times of files lag behind the clock by a tick.
const TICK: Duration = Duration::from_millis(20);

/// Git, editors and agents write there at any time.
const NOT_OURS: &str = ".git .hg .jj .idea .vscode .claude";

/// What only tools write, whether or not git ignores it.
const TOOLS_FOLDERS: &str = "__pycache__ node_modules site-packages .nyc_output htmlcov";

pub struct Backup {
    pub place: Place,
    since: SystemTime,
    /// Where `regress` itself writes.
    spared: Vec<PathBuf>,
    entries: BTreeMap<PathBuf, Entry>,
    /// What git ignored then.
    ignored: HashSet<PathBuf>,
}

struct Entry {
    found: Metadata,
    /// Whether the first run wrote it.
    is_recent: bool,
    /// A link's target, or the copy of a file.
    content: Option<PathBuf>,
}

#[derive(Default)]
pub struct Restored {
    pub changed: Vec<PathBuf>,
    /// Those of `changed` that could not be put back.
    pub lost: Vec<PathBuf>,
}

impl Backup {
    /// The copies go to the new folder `store`.
    pub fn take(
        place: Place,
        store: PathBuf,
        since: SystemTime,
        spared: Vec<PathBuf>,
    ) -> io::Result<Self> {
        let mut backup = Self {
            ignored: ignored(&place),
            place,
            since,
            spared,
            entries: BTreeMap::new(),
        };
        let mut found = Vec::from_iter(backup.look());
        found.sort_by_key(|(_, it)| std::cmp::Reverse((it.ctime(), it.ctime_nsec())));
        fs::create_dir(&store)?;
        let mut spare = SPARE_COPIES;
        for (number, (path, found)) in found.into_iter().enumerate() {
            if Interrupts::signal().is_some() {
                return Err(ErrorKind::Interrupted.into());
            }
            let is_recent = is_written_since(&found, since);
            let is_wanted = match (is_recent, found.len() <= SMALL) {
                (true, is_small) => is_small || !is_in_cache(&path),
                (false, is_small) => {
                    (spare > 0 && is_small && backup.is_tools_own(&path))
                        || path == backup.place.path
                }
            };
            let content = if found.is_file() && is_wanted {
                spare = spare.saturating_sub(usize::from(!is_recent));
                copy_if_readable(&path, store.join(number.to_string()))?
            } else {
                found
                    .is_symlink()
                    .then(|| fs::read_link(&path).ok())
                    .flatten()
            };
            let entry = Entry {
                found,
                is_recent,
                content,
            };
            backup.entries.insert(path, entry);
        }
        Ok(backup)
    }

    pub fn holds(&self, path: &Path) -> bool {
        path == self.place.path
            || (self.entries.contains_key(path) && self.place.kind != PlaceKind::Output)
    }

    pub fn put_back(&mut self) -> Restored {
        let now = self.look();
        let pairs = (self.entries.iter()).merge_join_by(&now, |(a, _), (b, _)| a.cmp(b));
        let paths = Vec::from_iter(pairs.filter_map(|pair| match pair {
            EitherOrBoth::Both((_, then), (_, now)) if is_same(&then.found, now) => None,
            EitherOrBoth::Both((path, _), _)
            | EitherOrBoth::Left((path, _))
            | EitherOrBoth::Right((path, _)) => Some(path.clone()),
        }));
        if !paths.is_empty() {
            self.ignored.extend(ignored(&self.place));
        }
        let open = LazyCell::new(platform::open_files);
        let changed: Vec<PathBuf> = (paths.into_iter())
            .filter(|path| self.is_of_a_run(path, now.get(path)) && !open.contains(path))
            .collect();
        // Backwards, so that a folder is emptied before its turn comes.
        for path in changed.iter().rev() {
            let _ = match (self.entries.get(path), now.get(path)) {
                (Some(then), _) if !then.found.is_dir() && then.content.is_none() => Ok(()),
                (_, Some(now)) if now.is_dir() => fs::remove_dir(path),
                (Some(then), Some(now)) if then.found.is_file() && now.is_file() => Ok(()),
                _ => fs::remove_file(path),
            };
        }
        let mut lost = Vec::new();
        for path in &changed {
            if let Some(entry) = self.entries.get_mut(path)
                && entry.restore(path).is_err()
                && !is_in_cache(path)
            {
                lost.push(path.clone());
            }
        }
        Restored { changed, lost }
    }

    /// All that the place holds, but for what others are at work on.
    fn look(&self) -> BTreeMap<PathBuf, Metadata> {
        let mut found = BTreeMap::new();
        let top = &self.place.path;
        let mut pending = Vec::from_iter(top.symlink_metadata().map(|it| (top.clone(), it)));
        while let Some((path, metadata)) = pending.pop() {
            if metadata.is_dir() {
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                let mut entries: Vec<_> = entries
                    .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?)))
                    .collect();
                if path != *top && entries.iter().any(|(path, it)| self.shows_server(path, it)) {
                    continue;
                }
                entries.retain(|(path, _)| {
                    !lists(NOT_OURS, name_of(path))
                        && !path.ends_with(plugin::FOLDER)
                        && !self.spared.contains(path)
                });
                pending.extend(entries);
            }
            found.insert(path, metadata);
        }
        found
    }

    /// Whether a file marks the folder of a database or the like that was up before the first run.
    fn shows_server(&self, path: &Path, found: &Metadata) -> bool {
        let name = name_of(path);
        (found.file_type().is_socket() || name.ends_with(".pid") || name == "mongod.lock")
            && !is_written_since(found, self.since)
    }

    /// Whether it lies where no person writes.
    fn is_tools_own(&self, path: &Path) -> bool {
        let inner = path.strip_prefix(&self.place.path).unwrap_or(path);
        let is_ignored = |dir: &Path| self.ignored.contains(dir);
        match self.place.kind {
            PlaceKind::Environment => true,
            PlaceKind::Linked => !could_be_typed(path),
            PlaceKind::WorkingTree | PlaceKind::Output => {
                inner.ancestors().skip(1).any(is_ignored)
                    || (is_ignored(inner) && !could_be_typed(path))
                    || inner
                        .iter()
                        .map(|part| part.to_string_lossy())
                        .any(|part| lists(TOOLS_FOLDERS, &part) || signs::is_cache(&part))
            }
        }
    }

    /// Whether the change to `path`, which is `now` as found, is evidently a run's.
    fn is_of_a_run(&self, path: &Path, now: Option<&Metadata>) -> bool {
        // Such as `report-2.xml` beside the first run's `report-1.xml`, or in a folder beside that one's.
        let has_model = || {
            let known = path
                .ancestors()
                .skip(1)
                .find(|dir| self.entries.contains_key(*dir));
            known.is_some_and(|dir| {
                self.entries.iter().any(|(other, entry)| {
                    (entry.is_recent && !entry.found.is_dir())
                        && other.starts_with(dir)
                        && other.extension() == path.extension()
                        && other.iter().count() == path.iter().count()
                })
            })
        };
        self.is_tools_own(path)
            || match self.entries.get(path) {
                Some(then) if then.found.is_dir() => then.is_recent,
                // The suite may rewrite a source, but so may its author while the suite runs.
                Some(then) => {
                    then.is_recent
                        && (now.is_none()
                            || !could_be_typed(path)
                            || self.place.kind == PlaceKind::Linked)
                }
                // It goes only if it is empty.
                None if now.is_some_and(Metadata::is_dir) => true,
                None => !could_be_typed(path) && has_model(),
            }
    }
}

impl Entry {
    fn restore(&mut self, path: &Path) -> io::Result<()> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        match &self.content {
            None if self.found.is_dir() => fs::create_dir_all(path)?,
            None => return Err(ErrorKind::NotFound.into()),
            Some(target) if self.found.is_symlink() => symlink(target, path)?,
            Some(copy) => {
                // In place, so that its hard links get the content too, unless it is read-only.
                fs::copy(copy, path)
                    .or_else(|_| fs::remove_file(path).and(fs::copy(copy, path)))?;
                File::open(path)?.set_modified(self.found.modified()?)?;
            }
        }
        self.found = path.symlink_metadata()?;
        Ok(())
    }
}

/// By the time of change, which unlike that of modification no copy or archive carries over.
pub fn is_written_since(found: &Metadata, since: SystemTime) -> bool {
    let changed = Duration::from_secs(found.ctime().unsigned_abs())
        + Duration::from_nanos(found.ctime_nsec().unsigned_abs());
    UNIX_EPOCH + changed + TICK >= since
}

fn is_same(then: &Metadata, now: &Metadata) -> bool {
    let state = |it: &Metadata| (it.ino(), it.mode(), it.len(), it.modified().ok());
    // A copy can keep all of that, but not the time of change, which a new hard link moves too.
    let change = |it: &Metadata| (it.ctime(), it.ctime_nsec());
    (then.is_dir() && now.is_dir())
        || (state(then) == state(now) && (change(then) == change(now) || now.nlink() > 1))
}

/// Whether it is code, prose or settings.
fn could_be_typed(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    Language::of(path).is_some()
        || signs::manifest_language(name_of(path)).is_some()
        || name_of(path).starts_with(".env")
        || lists("md rst toml yaml yml css scss sql sh h vue svelte", &ending)
}

/// A build remakes what is missing there, and its products can be gigabytes.
fn is_in_cache(path: &Path) -> bool {
    let is_cache =
        |dir: &Path| dir.join("CACHEDIR.TAG").exists() && !dir.join("pyvenv.cfg").exists();
    path.ancestors().skip(1).any(is_cache)
}

fn ignored(place: &Place) -> HashSet<PathBuf> {
    let listed = (place.kind == PlaceKind::WorkingTree).then(|| listing::ignored(&place.path));
    listed.into_iter().flatten().flatten().collect()
}

fn copy_if_readable(path: &Path, copy: PathBuf) -> io::Result<Option<PathBuf>> {
    match fs::copy(path, &copy) {
        Err(error)
            if [ErrorKind::NotFound, ErrorKind::PermissionDenied].contains(&error.kind()) =>
        {
            Ok(None)
        }
        copied => copied.map(|_| Some(copy)),
    }
}

fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("")
}
