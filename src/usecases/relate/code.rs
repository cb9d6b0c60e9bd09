//! The project's source files, and which of them define a name.

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::defined_names::{self, NameKind};
use super::mention::MentionedName;
use crate::base::files;
use crate::base::glob::Glob;
use crate::usecases::testmap::role::{self, Role};
use crate::usecases::testmap::{RepoFile, Traces, Trees, names};

pub struct Code {
    product: String,
    /// Without tests and their helpers.
    sources: BTreeMap<RepoFile, Source>,
}

struct Source {
    text: LazyCell<String, Box<dyn FnOnce() -> String>>,
    defined: OnceCell<BTreeSet<(NameKind, String)>>,
    /// The functions that any test was seen to call.
    called: BTreeSet<String>,
}

impl Code {
    /// The sources in `repos`, which are the `product` and those of its strategy's rows.
    pub fn new<'t>(
        product: &str,
        repos: &BTreeSet<String>,
        trees: &Trees,
        test_files: impl Iterator<Item = &'t RepoFile>,
        traces: impl Iterator<Item = &'t Traces>,
    ) -> Self {
        let mut found: BTreeMap<RepoFile, BTreeSet<String>> = BTreeMap::new();
        let place = |repo: &str, path: &str| RepoFile {
            repo: repo.to_owned(),
            path: path.to_owned(),
        };
        for repo in repos {
            let tree = trees.get(repo);
            let paths = tree.iter().flat_map(|tree| tree.listing.files());
            let code = paths.filter(|path| Role::of(Path::new(path)) != Role::Data);
            found.extend(code.map(|path| (place(repo, path), BTreeSet::new())));
        }
        let called = traces.flat_map(|traces| &traces.called);
        for (file, functions) in called.filter(|(file, _)| repos.contains(&file.repo)) {
            (found.entry(file.clone()).or_default()).extend(functions.iter().cloned());
        }
        for file in test_files {
            found.remove(file);
        }
        found.retain(|place, _| {
            !role::lies_in(Path::new(&place.path), "test tests __tests__ __mocks__")
        });
        let source = |(place, called): (RepoFile, _)| {
            let file: PathBuf = trees.root(&place.repo).join(&place.path);
            let read = move || files::text_or_empty(&file);
            let text = LazyCell::new(Box::new(read) as Box<dyn FnOnce() -> String>);
            let defined = OnceCell::new();
            (
                place,
                Source {
                    text,
                    defined,
                    called,
                },
            )
        };
        Self {
            product: product.to_owned(),
            sources: found.into_iter().map(source).collect(),
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &RepoFile> {
        self.sources.keys()
    }

    /// The files that `typed` names: by their path or its end, by a folder, by a pattern, or as a Python module.
    pub fn files(&self, typed: &str) -> Vec<&RepoFile> {
        let having = |fits: &dyn Fn(&RepoFile) -> bool| {
            Vec::from_iter(self.all().filter(|place| fits(place)))
        };
        if !typed.contains(['/', '.']) {
            return Vec::new();
        }
        let module = format!("{}.py", typed.replace('.', "/"));
        let glob = typed.contains('*').then(|| Glob::new(typed).ok()).flatten();
        let readings: [&dyn Fn(&RepoFile) -> bool; 4] = [
            &|place| place.repo == self.product && Path::new(&place.path).starts_with(typed),
            &|place| {
                Path::new(&place.repo)
                    .join(&place.path)
                    .starts_with(typed.trim_start_matches("../"))
            },
            &|place| {
                Path::new(&place.path).ends_with(typed) || Path::new(&place.path).ends_with(&module)
            },
            &|place| glob.as_ref().is_some_and(|glob| glob.is_match(&place.path)),
        ];
        (readings
            .into_iter()
            .map(having)
            .find(|files| !files.is_empty()))
        .unwrap_or_default()
    }

    /// Whether the function that a trace calls `called`, in `file`, is the documented one.
    pub fn is_same(&self, documented: &MentionedName, called: &str, file: &RepoFile) -> bool {
        let called = called
            .ends_with(&documented.own)
            .then(|| MentionedName::parse(called));
        let Some(called) = called
            .flatten()
            .filter(|called| called.own == documented.own)
        else {
            return false;
        };
        match (&documented.owner, &called.owner) {
            (Some(wanted), Some(owner)) => wanted.eq_ignore_ascii_case(owner),
            _ => self.may_own(documented, file),
        }
    }

    pub fn defines_function(&self, file: &RepoFile, name: &MentionedName) -> bool {
        let mut called = self
            .sources
            .get(file)
            .into_iter()
            .flat_map(|source| &source.called);
        !self.defines_class(file, name)
            && (called.any(|called| self.is_same(name, called, file))
                || (self.defines(file, name, NameKind::Function) && self.may_own(name, file)))
    }

    pub fn defines_class(&self, file: &RepoFile, name: &MentionedName) -> bool {
        self.defines(file, name, NameKind::Class)
    }

    /// Whether a recheck would find `symbol` in `file`.
    pub fn holds(&self, file: &RepoFile, symbol: &str) -> bool {
        names::holds(self.text(file), symbol)
    }

    fn defines(&self, file: &RepoFile, name: &MentionedName, kind: NameKind) -> bool {
        self.sources.get(file).is_some_and(|source| {
            let defined = || defined_names::of(Path::new(&file.path), &source.text);
            // Only a file that has the word is parsed.
            names::has_word(&source.text, &name.own)
                && (source.defined.get_or_init(defined)).contains(&(kind, name.own.clone()))
        })
    }

    /// Whether the owner in `name` is this file, its folder, or something in it.
    fn may_own(&self, name: &MentionedName, file: &RepoFile) -> bool {
        name.owner.as_ref().is_none_or(|owner| {
            let plain = |part: &str| part.replace(['-', '_'], "").to_lowercase();
            (file.path.split(['/', '.'])).any(|part| plain(part) == plain(owner))
                || self.holds(file, owner)
        })
    }

    fn text(&self, file: &RepoFile) -> &str {
        self.sources.get(file).map_or("", |source| &source.text)
    }
}
