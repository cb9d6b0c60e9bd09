//! The repos that traces reach, with the content of their files as it was when each was first looked at.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sha2::{Digest, Sha256};

use super::checkout::{Checkout, State};
use super::role::{self, Role};
use super::{TestMap, Traces};
use crate::files;
use crate::git::{self, Listing, history};

/// Lock files speak for what is installed there.
const INSTALLED: &str = "node_modules site-packages dist-packages __pycache__ .git";

pub struct Trees<'a> {
    map: &'a TestMap,
    product: &'a Path,
    ids: HashMap<&'a String, PathBuf>,
    /// By repo. `None` if git cannot list it.
    open: RefCell<HashMap<String, Option<Rc<Tree>>>>,
}

pub struct Tree {
    pub root: PathBuf,
    pub listing: Listing,
    /// The blob IDs that the index lacks. `None` for a file that cannot be read.
    hashed: RefCell<HashMap<String, Option<String>>>,
    configuration: BTreeSet<String>,
    /// By folder.
    go_files: BTreeMap<String, BTreeSet<String>>,
}

/// A file as traces name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub repo: String,
    pub path: String,
}

impl<'a> Trees<'a> {
    /// `product` is the real path of the map's own repo.
    pub fn new(map: &'a TestMap, product: &'a Path) -> Self {
        Self {
            map,
            product,
            ids: map.repo_roots(product),
            open: RefCell::default(),
        }
    }

    pub fn root(&self, repo: &str) -> PathBuf {
        let known = self.ids.iter().find(|(id, _)| **id == repo);
        known.map_or_else(
            || files::real_path(&self.product.join(repo)),
            |(_, root)| root.clone(),
        )
    }

    pub fn get(&self, repo: &str) -> Option<Rc<Tree>> {
        let mut open = self.open.borrow_mut();
        let read = || Tree::read(self.root(repo)).map(Rc::new);
        open.entry(repo.to_owned()).or_insert_with(read).clone()
    }

    /// Where a real path lies, if that is a repo of the map, or one in or beside the product repo.
    pub fn locate(&self, file: &Path) -> Option<Place> {
        let id = |dir: &Path| self.ids.iter().filter(|(_, root)| *root == dir).min();
        let root = (file.ancestors()).find(|dir| id(dir).is_some() || git::is_repo(dir))?;
        let repo = match id(root) {
            Some((id, _)) => (*id).clone(),
            None if root.starts_with(self.product) => {
                format!("./{}", files::relative(root, self.product).display())
            }
            None if root.parent()?.starts_with(self.product.parent()?) => {
                files::relative(root, self.product).display().to_string()
            }
            None => return None,
        };
        let path = file.strip_prefix(root).ok()?.to_str()?.to_owned();
        Some(Place { repo, path })
    }

    /// As [`Trees::locate`], for a file that is part of a project and no installed tool or package.
    pub fn locate_own(&self, file: &Path) -> Option<Place> {
        let place = self.locate(file)?;
        let is_listed = self.get(&place.repo)?.listing.has(&place.path);
        let is_generated = || {
            self.ids.contains_key(&place.repo) && !role::lies_in(Path::new(&place.path), INSTALLED)
        };
        (is_listed || is_generated()).then_some(place)
    }

    /// Hashes `how` a test runs, its loaded files that are not `ignored`, and the configuration of their repos.
    pub fn inputs(
        &self,
        traces: &Traces,
        how: &str,
        ignored: impl Fn(&str, &str) -> bool,
    ) -> String {
        let mut digest = Sha256::new();
        let mut add = |text: &str| {
            digest.update(text);
            digest.update([0]);
        };
        add(how);
        for (repo, loaded) in &traces.loaded {
            add(repo);
            let Some(tree) = self.get(repo) else { continue };
            let mut paths: BTreeSet<&str> = (loaded.iter().chain(&tree.configuration))
                .chain(tree.neighbours(loaded))
                .chain(self.map.config_files(repo))
                .map(String::as_str)
                .collect();
            paths.retain(|path| !ignored(repo, path));
            tree.hash(paths.iter().copied());
            for path in paths {
                // A deleted file hashes the same before and after the deletion is staged.
                if let Some(id) = tree.id(path) {
                    add(path);
                    add(&id);
                }
            }
        }
        let digest = digest.finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// The files that are new, changed or gone since the snapshot of `repo`. None if it has no snapshot.
    pub fn changed_since_snapshot(&self, repo: &str) -> BTreeSet<PathBuf> {
        let (Some(snapshot), Some(tree)) = (self.map.content.snapshots.get(repo), self.get(repo))
        else {
            return BTreeSet::new();
        };
        let mut checkout = Checkout::new(tree.root.clone(), tree.listing.clone(), Some(snapshot));
        let suspects = (snapshot.files.iter())
            .filter(|&(path, id)| tree.listing.indexed(path) != Some(id))
            .map(|(path, _)| path);
        let suspects: Vec<_> = suspects.collect();
        for path in &suspects {
            checkout.follow(path);
        }
        checkout.compare(|_| true);
        let is_gone = |path: &&str| {
            (checkout.file(path)).is_some_and(|file| file.state == State::Gone)
                && git::link_id(&tree.root, path).as_deref() != checkout.recorded(path)
        };
        let gone = suspects.into_iter().filter(is_gone).map(PathBuf::from);
        (checkout.changed().map(|(path, ..)| path.into()))
            .chain(gone)
            .collect()
    }
}

impl Tree {
    fn read(root: PathBuf) -> Option<Self> {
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

    /// A new Go file joins its package although nothing imports it.
    fn neighbours<'a>(&'a self, loaded: &'a BTreeSet<String>) -> impl Iterator<Item = &'a String> {
        let is_test = |path: &str| path.ends_with("_test.go");
        let packages: BTreeSet<_> = (loaded.iter())
            .filter(|path| path.ends_with(".go"))
            .map(|path| (folder(path), is_test(path)))
            .collect();
        packages.into_iter().flat_map(move |(folder, with_tests)| {
            let files = self.go_files.get(folder).into_iter().flatten();
            files.filter(move |path| with_tests || !is_test(path))
        })
    }

    fn hash<'a>(&self, paths: impl Iterator<Item = &'a str>) {
        let mut hashed = self.hashed.borrow_mut();
        let (present, absent): (Vec<_>, Vec<_>) = paths
            .filter(|&path| self.listing.indexed(path).is_none() && !hashed.contains_key(path))
            .partition(|path| self.root.join(path).is_file());
        let ids = history::readable_ids(&self.root, &present);
        hashed.extend(present.into_iter().map(str::to_owned).zip(ids));
        hashed.extend(absent.into_iter().map(|path| (path.to_owned(), None)));
    }

    fn id(&self, path: &str) -> Option<String> {
        let indexed = self.listing.indexed(path).map(str::to_owned);
        indexed.or_else(|| self.hashed.borrow().get(path)?.clone())
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.repo, self.path)
    }
}

fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}
