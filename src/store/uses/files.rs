//! The state of files, and how it differs from what a record has.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::base::files::{self, MIB};
use crate::base::git;
use crate::base::words::lists;
use crate::runners::signs;
use crate::source::language::INSTALLED;
use crate::source::parts::CodeParts;

/// A file that changed more recently could change again and keep its times, on a file system with a coarse clock.
const SETTLING: Duration = Duration::from_secs(2);
/// An installed program of more than this size is known by its size and its end.
const LARGEST_READ_WHOLE: u64 = 16 * MIB;
/// With more ignored files than this, they count as changed.
const MOST_SURROUNDING_FILES: usize = 50_000;
/// As the end of a path, it stands for that folder's `.egg-info` and `.dist-info` entries alone.
const PYTHON_PACKAGES: &str = "*-info";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct KnownFile {
    /// Relative to the repo's root if it lies there.
    path: ByteBuf,
    pub state: FileState,
    /// Git lists it, or it lies where a suite's settings do.
    pub is_listed: bool,
    /// The suite writes it, and no test was seen to read it.
    pub is_output: bool,
    /// Its [`CodeParts`], if a test has loaded it. Few are ever looked at, so they stay encoded.
    code: ByteBuf,
    /// The content that `code` was read from.
    code_of: FileContent,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct FileState {
    pub content: FileContent,
    /// A hash of its size, times and inode.
    #[serde(with = "postcard::fixint::le")]
    pub stamp: u64,
    /// While the stamp stays, so does the content.
    is_settled: bool,
}

/// Each with a hash: of its bytes, its entries' names, or its target's name.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FileContent {
    #[default]
    Absent,
    File(#[serde(with = "postcard::fixint::le")] u64),
    Folder(u64),
    Link(u64),
    /// It changed while the tests ran, so it equals nothing that is found later.
    Unknown,
}

#[derive(Debug)]
pub struct ChangedFile {
    /// Among the record's files.
    pub index: usize,
    pub before: FileContent,
    /// Those of its new content, if it had some before.
    pub code: Option<CodeParts>,
}

impl FileState {
    /// `earlier` spares the reading if it still holds.
    pub fn of(file: &Path, earlier: &Self) -> Self {
        let Ok(found) = fs::symlink_metadata(folder_of_packages(file).unwrap_or(file)) else {
            return Self::default();
        };
        let stamp = stamp_of(&found);
        if earlier.is_settled && earlier.stamp == stamp {
            return *earlier;
        }
        let is_settled = changed_at(&found) + SETTLING < SystemTime::now();
        let content = content_of(file, &found).unwrap_or(FileContent::Unknown);
        Self {
            content,
            stamp,
            is_settled,
        }
    }

    pub const UNKNOWN: Self = Self {
        content: FileContent::Unknown,
        stamp: 0,
        is_settled: false,
    };
}

fn stamp_of(found: &Metadata) -> u64 {
    let times = [
        found.mtime(),
        found.mtime_nsec(),
        found.ctime(),
        found.ctime_nsec(),
    ]
    .map(i64::cast_unsigned);
    let fields = [times, [found.size(), found.ino(), 0, 0]].map(|it| it.map(u64::to_le_bytes));
    xxh3_64(fields.as_flattened().as_flattened())
}

fn changed_at(found: &Metadata) -> SystemTime {
    UNIX_EPOCH
        + Duration::new(
            found.ctime().max(0).cast_unsigned(),
            found.ctime_nsec() as u32,
        )
}

fn folder_of_packages(path: &Path) -> Option<&Path> {
    path.parent().filter(|_| path.ends_with(PYTHON_PACKAGES))
}

fn listing_of(folder: &Path, counts: fn(&OsStr) -> bool) -> FileContent {
    let entries = files::entries_named(folder, counts);
    let names = entries.iter().filter_map(|it| it.file_name());
    FileContent::Folder(names.fold(0, |hash, name| xxh3_64_with_seed(name.as_bytes(), hash)))
}

fn content_of(file: &Path, found: &Metadata) -> Option<FileContent> {
    Some(if let Some(folder) = folder_of_packages(file) {
        listing_of(folder, |name| name.as_bytes().ends_with(b"-info"))
    } else if found.is_symlink() {
        FileContent::Link(xxh3_64(fs::read_link(file).ok()?.as_os_str().as_bytes()))
    } else if found.is_dir() {
        listing_of(file, |name| !is_passed_over(name))
    } else if !found.is_file() {
        // Reading a pipe or a device would take from it.
        FileContent::File(0)
    } else {
        let mut source = File::open(file).ok()?;
        let is_program = found.len() > LARGEST_READ_WHOLE && found.mode() & 0o111 != 0;
        let mut hash = u64::from(found.mode() & 0o100);
        if is_program {
            hash = source.seek(SeekFrom::Start(found.len() - MIB)).ok()?;
        }
        let mut chunk = Vec::with_capacity(found.len().min(MIB) as usize + 1);
        while (&mut source).take(MIB).read_to_end(&mut chunk).ok()? > 0 {
            hash = xxh3_64_with_seed(&chunk, hash);
            chunk.clear();
        }
        FileContent::File(hash)
    })
}

/// Whether a file or folder of this name holds what is installed, or a tool's cache.
pub fn is_passed_over(name: &OsStr) -> bool {
    let name = name.to_str().unwrap_or_default();
    lists(INSTALLED, name)
        || (name.starts_with('.') && (name.ends_with("cache") || signs::is_cache(name)))
}

impl KnownFile {
    pub fn new(path: &Path) -> Self {
        Self {
            path: ByteBuf::from(path.as_os_str().as_bytes()),
            ..Self::default()
        }
    }

    pub fn path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.path))
    }

    /// The order of a record's files.
    pub fn sort_key(&self) -> &[u8] {
        &self.path
    }

    pub fn find(files: &[Self], path: &Path) -> Option<usize> {
        (files.binary_search_by(|it| it.sort_key().cmp(path.as_os_str().as_bytes()))).ok()
    }

    pub fn is_the_same_in(&self, root: &Path) -> bool {
        FileState::of(&root.join(self.path()), &self.state).content == self.state.content
    }

    /// Whether the file has been written since `time`.
    pub fn is_newer_than(&self, time: SystemTime, root: &Path) -> bool {
        fs::symlink_metadata(root.join(self.path())).is_ok_and(|it| changed_at(&it) >= time)
    }

    /// As it was when it was last recorded.
    pub fn code(&self) -> Option<CodeParts> {
        postcard::from_bytes(&self.code).ok()
    }

    pub fn has_current_code(&self) -> bool {
        self.code_of == self.state.content
    }

    pub fn has_code(&self) -> bool {
        !self.code.is_empty()
    }

    /// False only if no part of its code holds these bytes.
    pub fn may_hold(&self, finder: &memchr::memmem::Finder) -> bool {
        finder.find(&self.code).is_some()
    }

    pub fn parse(&self, root: &Path) -> Option<CodeParts> {
        let file = root.join(self.path());
        let is_code =
            matches!(self.state.content, FileContent::File(_)) && CodeParts::can_read(&file);
        let parts = CodeParts::parse(&file, &files::read_text(&file).ok().filter(|_| is_code)??);
        // It may have been saved again meanwhile.
        parts.filter(|_| self.is_the_same_in(root))
    }

    /// Makes its code that of its present content.
    pub fn refresh_code(&mut self, root: &Path) {
        if self.code_of != self.state.content {
            let encoded = self
                .parse(root)
                .and_then(|parts| postcard::to_stdvec(&parts).ok());
            (self.code, self.code_of) = (encoded.unwrap_or_default().into(), self.state.content);
        }
    }
}

/// The files of one repo, as git lists them.
pub struct RepoFiles {
    /// Sorted.
    all: Vec<PathBuf>,
    pub untracked: Vec<PathBuf>,
}

impl RepoFiles {
    /// With those of its submodules, and the `unlisted` ones that git may ignore. `None` if git cannot list them.
    pub fn list(root: &Path, unlisted: Vec<PathBuf>) -> Option<Self> {
        let (tracked, untracked) = thread::scope(|scope| {
            let untracked = scope.spawn(|| git::history::untracked(root));
            (
                git::listing::tracked(root, &[]).ok(),
                untracked.join().ok().flatten(),
            )
        });
        let mut untracked = untracked?;
        // A project need not ignore its caches.
        untracked.retain(|path| !path.iter().any(is_passed_over));
        let submodules = git::listing::declared_submodules(root).unwrap_or_default();
        let nested = untracked
            .iter()
            .map(|path| root.join(path))
            .filter(|it| git::is_repo(it));
        let mut paths = Vec::new();
        for inner in submodules
            .into_iter()
            .chain(nested)
            .filter(|it| git::is_repo(it) && it != root)
        {
            let folder = files::relative(&inner, root);
            paths.extend(
                Self::list(&inner, Vec::new())?
                    .all
                    .iter()
                    .map(|path| folder.join(path)),
            );
        }
        paths.extend(
            tracked?
                .into_iter()
                .chain(untracked.clone())
                .chain(unlisted),
        );
        paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        paths.dedup_by(|a, b| a.as_os_str() == b.as_os_str());
        Some(Self {
            all: paths,
            untracked,
        })
    }

    /// Adds those that `files` lacks, as absent. Both stay sorted.
    pub fn add_to(&self, files: &mut Vec<KnownFile>) {
        let mut new = Vec::new();
        let mut known = files.iter_mut().peekable();
        for path in &self.all {
            let bytes = path.as_os_str().as_bytes();
            while known.next_if(|it| it.sort_key() < bytes).is_some() {}
            match known.next_if(|it| it.sort_key() == bytes) {
                Some(file) => file.is_listed = true,
                None => new.push(KnownFile {
                    is_listed: true,
                    ..KnownFile::new(path)
                }),
            }
        }
        if !new.is_empty() {
            files.append(&mut new);
            files.sort_by(|a, b| a.sort_key().cmp(b.sort_key()));
        }
    }
}

impl ChangedFile {
    /// Brings the states of `files` up to date. Returns the index and the earlier state of each whose stamp or content differs.
    pub fn restamp(files: &mut [KnownFile], root: &Path) -> Vec<(usize, FileState)> {
        let workers = thread::available_parallelism().map_or(1, usize::from);
        let share = files.len().div_ceil(workers).max(1000);
        let restamp = |(first, files): (usize, &mut [KnownFile])| {
            let mut file = root.to_owned();
            let differing = (first..).zip(files).filter_map(|(index, known)| {
                root.clone_into(&mut file);
                file.push(known.path());
                let now = FileState::of(&file, &known.state);
                let before = std::mem::replace(&mut known.state, now);
                ((before.stamp, before.content) != (now.stamp, now.content))
                    .then_some((index, before))
            });
            Vec::from_iter(differing)
        };
        thread::scope(|scope| {
            let shares = (0..).step_by(share).zip(files.chunks_mut(share));
            let threads = Vec::from_iter(shares.map(|share| scope.spawn(move || restamp(share))));
            threads
                .into_iter()
                .flat_map(|it| {
                    it.join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                })
                .collect()
        })
    }

    /// Those of the `restamped` files whose content differs.
    pub fn among(restamped: &[(usize, FileState)], files: &[KnownFile], root: &Path) -> Vec<Self> {
        let changed = restamped
            .iter()
            .filter(|(index, before)| before.content != files[*index].state.content);
        let describe = |&(index, before): &(usize, FileState)| Self {
            index,
            before: before.content,
            code: Some(&files[index])
                .filter(|it| it.has_code())
                .and_then(|it| it.parse(root)),
        };
        changed.map(describe).collect()
    }
}

/// A hash of the times and sizes of what git ignores at `root`, and of all files in the `others`.
pub fn surroundings(root: &Path, others: &[PathBuf]) -> u64 {
    let ignored = git::listing::ignored(root).unwrap_or_default();
    let starts = ignored
        .iter()
        .map(|path| root.join(path))
        .chain(others.iter().cloned());
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_installation = || {
            ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"]
                .iter()
                .any(|mark| entry.path().join(mark).exists())
        };
        let is_store = entry.file_name() == "records" && entry.path().join(".gitignore").exists();
        !is_passed_over(entry.file_name())
            && !(entry.file_type().is_dir() && (is_store || is_installation()))
    };
    let entries = starts.flat_map(|start| {
        walkdir::WalkDir::new(start)
            .into_iter()
            .filter_entry(is_wanted)
            .flatten()
    });
    let found = entries.filter(|it| {
        !it.file_type().is_dir() && !it.path().ancestors().any(|it| it.ends_with("__pycache__"))
    });
    let stamps = Vec::from_iter(
        found
            .filter_map(|it| it.path().symlink_metadata().ok())
            .map(|it| stamp_of(&it))
            .take(MOST_SURROUNDING_FILES),
    );
    let sum = stamps
        .iter()
        .fold(0_u64, |sum, stamp| sum.wrapping_add(*stamp));
    match stamps.len() {
        MOST_SURROUNDING_FILES => sum ^ u64::from(std::process::id()),
        _ => sum,
    }
}
