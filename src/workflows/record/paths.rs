//! The files of a record once its run is over: those that were used are added, and those that changed meanwhile are set apart.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::base::files;
use crate::plan::Basis;
use crate::runners::uses::Measurement;
use crate::source::language::Language;
use crate::source::parts::CodeParts;
use crate::store::uses::{
    Access, ChangedFile, FileContent, FileState, KnownFile, Usage, Use, is_passed_over,
};
use crate::usecases::testmap::role::Role;

const INSTALLED: [&str; 3] = ["node_modules", "site-packages", "dist-packages"];

pub struct RunFiles<'a> {
    basis: &'a Basis,
    pub files: Vec<KnownFile>,
    /// By the path that a hook gave, the indices of the file and of a link to it. None for a file that cannot matter.
    given: HashMap<&'a Path, Vec<usize>>,
    /// The state before the run of each file that it has touched.
    touched: HashMap<usize, FileState>,
    /// What the command made for its tests, from sources that nothing shows.
    built: HashSet<usize>,
    /// What the tests wrote themselves.
    written: HashSet<PathBuf>,
    untracked: HashSet<PathBuf>,
}

impl<'a> RunFiles<'a> {
    pub fn after_run(
        mut known: Vec<KnownFile>,
        basis: &'a Basis,
        started: SystemTime,
        measurement: Option<&'a Measurement>,
    ) -> Option<Self> {
        let root = &basis.root;
        let listing = basis.list_files()?;
        listing.add_to(&mut known);
        let processes = || measurement.into_iter().flat_map(|it| &it.processes);
        let mut resolver = PathResolver {
            root,
            folders: HashMap::new(),
        };
        let written = processes()
            .flat_map(|it| &it.written)
            .map(|it| resolver.spellings(it));
        let written: HashSet<PathBuf> = written.flatten().collect();
        let mut spellings: HashMap<&Path, Vec<PathBuf>> = HashMap::new();
        for (path, is_probe) in measurement.into_iter().flat_map(used_paths) {
            if spellings
                .get(path)
                .is_none_or(|known| known.is_empty() && !is_probe)
            {
                let mut found = resolver.spellings(path);
                found.retain(|it| can_matter(it, is_probe, started));
                spellings.insert(path, found);
            }
        }
        let new: HashSet<&PathBuf> = spellings
            .values()
            .flatten()
            .filter(|it| KnownFile::find(&known, it).is_none())
            .collect();
        known.extend(new.iter().map(|path| KnownFile::new(path)));
        known.sort_by(|a, b| a.sort_key().cmp(b.sort_key()));

        let mut touched: HashMap<usize, FileState> =
            ChangedFile::restamp(&mut known, root).into_iter().collect();
        let mut built = HashSet::new();
        for (index, file) in known
            .iter()
            .enumerate()
            .filter(|(_, it)| matches!(it.state.content, FileContent::File(_)))
        {
            let is_touched = match !new.is_empty() && new.contains(&file.path().to_owned()) {
                true => touched.remove(&index).is_some() && file.is_newer_than(started, root),
                false => touched.contains_key(&index),
            };
            let may_be_built = basis.prepares
                && !file.is_listed
                && file.path().is_relative()
                && !is_installed(file.path());
            if (is_touched || may_be_built) && !written.contains(file.path()) {
                built.insert(index);
            }
        }
        touched.retain(|&index, _| !new.contains(&known[index].path().to_owned()));
        let indices = |paths: Vec<PathBuf>| {
            paths
                .iter()
                .filter_map(|it| KnownFile::find(&known, it))
                .collect()
        };
        Some(Self {
            given: spellings
                .into_iter()
                .map(|(given, paths)| (given, indices(paths)))
                .collect(),
            untracked: listing.untracked.into_iter().collect(),
            files: known,
            basis,
            touched,
            built,
            written,
        })
    }

    pub fn index_of(&self, given: &Path) -> Option<usize> {
        self.given.get(given)?.first().copied()
    }

    /// The uses of a test that has made this `access`.
    pub fn uses_of(&self, access: Access, given: &Path) -> impl Iterator<Item = Use> {
        let indices = self.given.get(given).into_iter().flatten();
        indices.flat_map(move |index| {
            let is_blind = access != Access::Probed && self.built.contains(index);
            [Use::path(access, self.files[*index].path())]
                .into_iter()
                .chain(is_blind.then_some(Use::ANYTHING))
        })
    }

    /// Its parts, unless it is no code of the project's, or has changed during the run.
    pub fn read_code(&mut self, indices: &HashSet<usize>) -> HashMap<usize, CodeParts> {
        let workspace = self.basis.root.parent().unwrap_or(&self.basis.root);
        let is_steady = |index: &usize, file: &KnownFile| {
            self.touched
                .get(index)
                .is_none_or(|before| before.content == file.state.content)
        };
        let is_near =
            |file: &KnownFile| file.path().is_relative() || file.path().starts_with(workspace);
        let files = self.files.iter_mut().enumerate();
        let wanted = files.filter(|(index, file)| {
            (indices.contains(index) || file.has_code()) && is_near(file) && is_steady(index, file)
        });
        let mut wanted = Vec::from_iter(wanted);
        let share = wanted
            .len()
            .div_ceil(std::thread::available_parallelism().map_or(1, usize::from))
            .max(8);
        let root = &self.basis.root;
        std::thread::scope(|scope| {
            for files in wanted.chunks_mut(share) {
                scope.spawn(move || {
                    files
                        .iter_mut()
                        .for_each(|(_, file)| file.refresh_code(root))
                });
            }
        });
        let ran = wanted
            .into_iter()
            .filter(|(index, _)| indices.contains(index));
        ran.filter_map(|(index, file)| Some((index, file.code()?)))
            .collect()
    }

    /// The files to keep beside `usage`.
    pub fn finish(mut self, usage: Option<&Usage>) -> Vec<KnownFile> {
        use Access::{Listed, Loaded, Probed, Read};
        let used: HashSet<Use> = usage
            .iter()
            .flat_map(|it| it.all_uses())
            .flat_map(|it| it.iter())
            .collect();
        let is_used = |path: &Path| {
            [Loaded, Read, Listed, Probed]
                .iter()
                .any(|it| used.contains(&Use::path(*it, path)))
        };
        for (&index, before) in &self.touched {
            let file = &mut self.files[index];
            let path = file.path().to_owned();
            let is_folder = matches!(file.state.content, FileContent::Folder(_));
            if before.content == file.state.content
                || is_folder
                || (self.written.contains(&path) && !file.has_code())
            {
                file.is_output |= self.untracked.contains(&path)
                    && self.written.contains(&path)
                    && !is_used(&path);
                continue;
            }
            let parent = path
                .parent()
                .filter(|it| !it.as_os_str().is_empty())
                .unwrap_or(Path::new("."));
            let is_data = Language::of(&path).is_none() && Role::of(&path) == Role::Data;
            if is_used(&path) {
                file.state = FileState::UNKNOWN;
                file.refresh_code(&self.basis.root);
            } else if is_data
                && self.untracked.contains(&path)
                && !used.contains(&Use::path(Listed, parent))
            {
                file.is_output = true;
            } else {
                // The next call then sees the change.
                file.state = *before;
            }
        }
        self.files.retain(|file| {
            (file.is_listed && file.state.content != FileContent::Absent) || is_used(file.path())
        });
        self.files
    }
}

/// Each path with whether it was only probed.
fn used_paths(measurement: &Measurement) -> impl Iterator<Item = (&Path, bool)> {
    let of_processes = measurement.processes.iter().flat_map(|process| {
        let of_scopes = process.scopes.iter().flat_map(|scope| {
            let used = [&scope.loaded, &scope.read, &scope.listed]
                .into_iter()
                .flatten()
                .chain(&scope.file);
            used.map(|path| (&**path, false))
                .chain(scope.probed.iter().map(|path| (&**path, true)))
        });
        let others = process.dependencies.iter().chain(&process.test_files);
        of_scopes.chain(others.map(|path| (&**path, false)))
    });
    of_processes.chain(measurement.functions.iter().map(|it| (&*it.file, false)))
}

fn is_installed(path: &Path) -> bool {
    path.iter()
        .any(|part| INSTALLED.iter().any(|name| part == *name))
}

/// Caches cannot matter, and outside the repo neither can what the run itself has made.
fn can_matter(path: &Path, is_probe: bool, started: SystemTime) -> bool {
    if path.iter().any(|part| {
        is_passed_over(part) && part != ".git" && part != ".yarn" && !is_installed(Path::new(part))
    }) && !is_installed(path)
    {
        return false;
    }
    if path.is_relative() || is_installed(path) {
        return true;
    }
    let is_older = |time: std::io::Result<SystemTime>| time.is_ok_and(|time| time < started);
    match path.metadata() {
        _ if ["/proc", "/sys", "/dev"]
            .iter()
            .any(|system| path.starts_with(system)) =>
        {
            false
        }
        Ok(found) => is_older(found.modified()) && !(is_probe && found.is_dir()),
        Err(_) => {
            let parent = path
                .parent()
                .filter(|it| *it != std::env::temp_dir())
                .and_then(|it| it.metadata().ok());
            !path.starts_with(std::env::temp_dir())
                || parent.is_some_and(|it| is_older(it.created().or(it.modified())))
        }
    }
}

/// Resolves each folder once, as thousands of files share a few.
struct PathResolver<'a> {
    root: &'a Path,
    folders: HashMap<PathBuf, PathBuf>,
}

impl PathResolver<'_> {
    /// The file as a record names it, and then the link by which it was reached, if it was.
    fn spellings(&mut self, given: &Path) -> Vec<PathBuf> {
        let (Some(folder), Some(name)) = (given.parent(), given.file_name()) else {
            return Vec::new();
        };
        let folder = self
            .folders
            .entry(folder.to_owned())
            .or_insert_with(|| files::real_path(folder));
        let file = folder.join(name);
        let target = file.is_symlink().then(|| files::real_path(&file));
        let local = |path: PathBuf| match path.strip_prefix(self.root) {
            Ok(inner) if inner.as_os_str().is_empty() => PathBuf::from("."),
            Ok(inner) => inner.to_owned(),
            Err(_) => path,
        };
        target.into_iter().chain([file]).map(local).collect()
    }
}
