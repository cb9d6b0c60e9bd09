//! Keeping a map's tokens, repos and locations in step with the strategy and the inventory.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Draft, TestAndToken, items, list, string};
use crate::base::error::InputError;
use crate::base::files;
use crate::usecases::Product;
use crate::usecases::inventory;
use crate::usecases::testmap::schema::normalized;
use crate::usecases::testmap::test_files;

impl Draft {
    /// Adds the tokens, repos and locations that the map lacks. Nothing new counts as assessed.
    pub fn sync(&mut self, product: &Product) -> Result<(), InputError> {
        let id = &*product.id;
        if let Some(other) = (self.outline["productRepo"].as_str()).filter(|other| *other != id) {
            let cause = format!("`productRepo` is `{other}`, but the Repo ID is `{id}`");
            return Err(self.error(&cause));
        }
        self.outline["productRepo"] = id.into();
        self.sync_tokens(product);
        self.add_repo(id, &self.root.clone());
        for area in &product.areas {
            let (name, root) = test_files::home(area, id, &self.root);
            let repo = self.add_repo(&name, &root);
            if !(self.folders_of(&repo)).any(|(_, folder)| area.overlaps(&root.join(folder))) {
                let path = files::relative(&area.location, &root);
                self.add_location(&repo, &path.to_string_lossy());
            }
        }
        if self.folders_of(id).next().is_none() {
            self.add_location(id, ".");
        }
        Ok(())
    }

    fn sync_tokens(&mut self, product: &Product) {
        let current = Vec::from_iter(product.tokens().map(|(token, _)| token));
        let mut lost = self.tokens();
        let known: HashSet<_> = lost.iter().cloned().collect();
        lost.retain(|token| !current.contains(token));
        for token in current.iter().filter(|token| !known.contains(*token)) {
            let prefix = format!("{}:", product.id);
            let is_alike = |old: &String| {
                let names = old.strip_prefix(&prefix).zip(token.strip_prefix(&prefix));
                names.is_some_and(|(old, new)| inventory::is_same(old, new))
            };
            match lost.iter().position(is_alike) {
                Some(at) => self.respell(&lost.remove(at), token),
                None => list(&mut self.outline["tokens"]).push(token.as_str().into()),
            }
        }
        self.retired = lost;
    }

    pub(super) fn tokens(&self) -> Vec<String> {
        let tokens = items(&self.outline["tokens"]);
        tokens.map(|token| string(token).to_owned()).collect()
    }

    /// The inventory has changed a use case's padding or letter case.
    fn respell(&mut self, old: &str, new: &str) {
        self.edit_token_lists(|tokens| {
            for token in tokens.iter_mut().filter(|token| *token == old) {
                *token = new.into();
            }
        });
        let respell = |entries: &mut BTreeMap<TestAndToken, Value>| {
            let moved: Vec<_> = entries.extract_if(.., |pair, _| pair.1 == old).collect();
            for ((test, _), mut entry) in moved {
                entry["token"] = new.into();
                entries.insert((test, new.to_owned()), entry);
            }
        };
        respell(&mut self.mappings);
        respell(&mut self.decisions);
    }

    pub(super) fn drop_retired_tokens(&mut self) {
        let mut unused = std::mem::take(&mut self.retired);
        let pairs = || self.mappings.keys().chain(self.decisions.keys());
        unused.retain(|token| pairs().all(|(_, named)| named != token));
        self.edit_token_lists(|tokens| tokens.retain(|token| unused.iter().all(|it| token != it)));
    }

    fn edit_token_lists(&mut self, edit: impl Fn(&mut Vec<Value>)) {
        edit(list(&mut self.outline["tokens"]));
        for location in list(&mut self.outline["locations"]) {
            edit(list(&mut location["assessedTokens"]));
        }
    }

    /// Each repo's ID and real path.
    pub fn repos(&self) -> Vec<(String, PathBuf)> {
        let read = |repo: &Value| {
            let root = files::real_path(&self.root.join(string(&repo["root"])));
            (string(&repo["id"]).to_owned(), root)
        };
        items(&self.outline["repos"]).map(read).collect()
    }

    /// The repo that holds the real path `file`, and the path in that repo.
    pub fn locate(&self, file: &Path) -> Option<(String, String)> {
        let holders = (self.repos().into_iter()).filter(|(_, root)| file.starts_with(root));
        let (id, root) = holders.max_by_key(|(_, root)| root.as_os_str().len())?;
        Some((id, file.strip_prefix(root).ok()?.to_str()?.to_owned()))
    }

    /// The ID of the repo at `root`, which is added as `name` if the map lacks it.
    fn add_repo(&mut self, name: &str, root: &Path) -> String {
        let known = self.repos();
        if let Some((id, _)) = known.iter().find(|(_, known)| known == root) {
            return id.clone();
        }
        let way = json!(files::relative(root, &self.root).to_string_lossy());
        let repos = list(&mut self.outline["repos"]);
        let mut id = name.to_owned();
        while let Some((repo, (_, old))) =
            (repos.iter_mut().zip(&known)).find(|(_, (known, _))| *known == id)
        {
            // The repo has moved, unless its old folder is there as well.
            if !old.exists() {
                repo["root"] = way;
                return id;
            }
            id.push('+');
        }
        repos.push(json!({"id": id, "root": way}));
        id
    }

    /// The `paths` of a repo's locations, each with the location's ID.
    fn folders_of(&self, repo: &str) -> impl Iterator<Item = (&str, String)> {
        let locations = items(&self.outline["locations"]);
        (locations.filter(move |location| location["repo"] == repo)).flat_map(|location| {
            let id = string(&location["id"]);
            items(&location["paths"]).map(move |path| (id, normalized(string(path))))
        })
    }

    fn add_location(&mut self, repo: &str, path: &str) -> String {
        let mut id = normalized(&format!("{repo}/{path}"));
        while items(&self.outline["locations"]).any(|location| location["id"] == *id) {
            id.push('+');
        }
        list(&mut self.outline["locations"]).push(json!({
            "id": id, "repo": repo, "paths": [path], "config": [],
            "complete": false, "assessedTokens": [],
        }));
        self.signed.insert(id.clone());
        id
    }

    /// The deepest location that holds `file`. Where none does, its folder becomes one.
    pub(super) fn location_for(&mut self, repo: &str, file: &str) -> String {
        let deepest = (self.folders_of(repo))
            .filter(|(_, folder)| Path::new(file).starts_with(folder))
            .max_by_key(|(_, folder)| folder.len());
        match deepest {
            Some((id, _)) => id.to_owned(),
            None => self.add_location(repo, file.rsplit_once('/').map_or(".", |(dir, _)| dir)),
        }
    }
}
