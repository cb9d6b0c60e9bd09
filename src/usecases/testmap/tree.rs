//! One repo's files, with their content as it was when each was first looked at.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::role::{self, Role};
use crate::base::git::{Listing, history};
use crate::source::language::{INSTALLED, test_files};

pub struct HashedTree {
    pub root: PathBuf,
    pub listing: Listing,
    /// The blob IDs that the index lacks. `None` for a file that cannot be read.
    hashed: RefCell<HashMap<String, Option<String>>>,
    configuration: BTreeSet<String>,
    /// By folder.
    go_files: BTreeMap<String, BTreeSet<String>>,
}

impl HashedTree {
    pub(super) fn read(root: PathBuf) -> Option<Self> {
        let mut tree = Self {
            listing: Listing::read(&root).ok()?,
            root,
            hashed: RefCell::default(),
            configuration: BTreeSet::new(),
            go_files: BTreeMap::new(),
        };
        let mut code = Vec::new();
        for path in tree.listing.files() {
            let role = Role::of(Path::new(path));
            code.extend((role != Role::Data).then_some(path));
            if role == Role::Configuration && !role::lies_in(Path::new(path), INSTALLED) {
                tree.configuration.insert(path.to_owned());
            } else if path.ends_with(".go") {
                let package = tree.go_files.entry(folder(path).to_owned()).or_default();
                package.insert(path.to_owned());
            }
        }
        // Now, so that an edit during a long trace leaves that trace stale.
        tree.hash(code.into_iter());
        Some(tree)
    }

    /// The files that decide a run which has `loaded` these.
    pub(super) fn inputs<'a>(
        &'a self,
        loaded: &'a BTreeSet<String>,
    ) -> impl Iterator<Item = &'a String> {
        (loaded.iter().chain(&self.configuration)).chain(self.neighbours(loaded))
    }

    /// A new Go file joins its package although nothing imports it.
    fn neighbours<'a>(&'a self, loaded: &'a BTreeSet<String>) -> impl Iterator<Item = &'a String> {
        let is_test = |path: &str| test_files::is_go_test(path.as_ref());
        let packages: BTreeSet<_> = (loaded.iter())
            .filter(|path| path.ends_with(".go"))
            .map(|path| (folder(path), is_test(path)))
            .collect();
        packages.into_iter().flat_map(move |(folder, with_tests)| {
            let files = self.go_files.get(folder).into_iter().flatten();
            files.filter(move |path| with_tests || !is_test(path))
        })
    }

    pub(super) fn hash<'a>(&self, paths: impl Iterator<Item = &'a str>) {
        let mut hashed = self.hashed.borrow_mut();
        let (present, absent): (Vec<_>, Vec<_>) = paths
            .filter(|&path| self.listing.indexed(path).is_none() && !hashed.contains_key(path))
            .partition(|path| self.root.join(path).is_file());
        let ids = history::readable_ids(&self.root, &present);
        hashed.extend(present.into_iter().map(str::to_owned).zip(ids));
        hashed.extend(absent.into_iter().map(|path| (path.to_owned(), None)));
    }

    pub(super) fn id(&self, path: &str) -> Option<String> {
        let indexed = self.listing.indexed(path).map(str::to_owned);
        indexed.or_else(|| self.hashed.borrow().get(path)?.clone())
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
