//! The repos that traces reach, and the names that traces give their files.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use derive_more::Display;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::tree::HashedTree;
use super::{TestMap, role};
use crate::base::{files, git, text};
use crate::source::language::INSTALLED;

pub struct Trees<'a> {
    map: &'a TestMap,
    product: &'a Path,
    ids: HashMap<&'a str, PathBuf>,
    /// By repo. `None` if git cannot list it.
    open: RefCell<HashMap<String, Option<Rc<HashedTree>>>>,
}

/// A file as traces name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize)]
#[display("{repo}/{path}")]
pub struct RepoFile {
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
        let unknown = || files::real_path(&self.product.join(repo));
        self.ids.get(repo).cloned().unwrap_or_else(unknown)
    }

    pub fn get(&self, repo: &str) -> Option<Rc<HashedTree>> {
        let mut open = self.open.borrow_mut();
        let read = || HashedTree::read(self.root(repo)).map(Rc::new);
        open.entry(repo.to_owned()).or_insert_with(read).clone()
    }

    /// Where a real path lies, if that is a repo of the map, or one in or beside the product repo.
    pub fn locate(&self, file: &Path) -> Option<RepoFile> {
        let id = |dir: &Path| self.ids.iter().filter(|(_, root)| *root == dir).min();
        let root = (file.ancestors()).find(|dir| id(dir).is_some() || git::is_repo(dir))?;
        let repo = match id(root) {
            Some((id, _)) => (*id).to_owned(),
            None if root.starts_with(self.product) => {
                format!("./{}", files::relative(root, self.product).display())
            }
            None if root.parent()?.starts_with(self.product.parent()?) => {
                files::relative(root, self.product).display().to_string()
            }
            None => return None,
        };
        let path = file.strip_prefix(root).ok()?.to_str()?.to_owned();
        Some(RepoFile { repo, path })
    }

    /// As [`Trees::locate`], for a file that is part of a project and no installed tool or package.
    pub fn locate_own(&self, file: &Path) -> Option<RepoFile> {
        let place = self.locate(file)?;
        let is_listed = self.get(&place.repo)?.listing.has(&place.path);
        let is_generated = || {
            self.ids.contains_key(&*place.repo) && !role::lies_in(Path::new(&place.path), INSTALLED)
        };
        (is_listed || is_generated()).then_some(place)
    }

    /// Hashes `how` a test runs, its `loaded` files that are not `ignored`, and the configuration of their repos.
    pub fn inputs(
        &self,
        loaded: &BTreeSet<RepoFile>,
        how: &str,
        ignored: impl Fn(&str, &str) -> bool,
    ) -> String {
        let mut digest = Sha256::new();
        let mut add = |text: &str| {
            digest.update(text);
            digest.update([0]);
        };
        add(how);
        for (repo, loaded) in &loaded.iter().chunk_by(|file| &file.repo) {
            let loaded = BTreeSet::from_iter(loaded.map(|file| file.path.clone()));
            add(repo);
            let Some(tree) = self.get(repo) else { continue };
            let mut paths: BTreeSet<&str> = tree
                .inputs(&loaded)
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
        text::hex(&digest.finalize())
    }
}
