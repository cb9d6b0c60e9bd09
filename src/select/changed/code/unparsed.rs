//! Templates, doctests and components use code too. They are not parsed, so their text is searched.

use std::collections::{HashMap, HashSet};

use regex::RegexSet;

use super::Reach;
use crate::select::changed::cause::{Cause, Origin};
use crate::store::uses::{Access, Use};
use crate::usecases::testmap::role::Role;

/// What a component, such as a `.vue` file, may do in its script.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Sign {
    Imports(String),
    ImportsWhole(String),
    ImportsByPattern,
    /// Vue compiles these types into code.
    HasTypedProps,
}

impl Sign {
    fn pattern(&self) -> String {
        let path = |module| format!(r#"["'][^"'\n]*\b{}[./\w]*["']"#, regex::escape(module));
        match self {
            Self::Imports(module) => format!(r"\b(from|import|require)[\s(]*{}", path(module)),
            Self::ImportsWhole(module) => format!(r"(\* as \w+ from |import\(){}", path(module)),
            Self::ImportsByPattern => r#"meta\.glob|require\.context|import\(\s*[^"'\s]"#.into(),
            Self::HasTypedProps => "define(Props|Emits|Model)<".into(),
        }
    }
}

#[derive(Default)]
pub(super) struct Search {
    names: HashMap<String, Origin>,
    signs: HashMap<Sign, Origin>,
}

impl Reach<'_> {
    pub fn search_data_for(&mut self, name: &str, origin: Origin) {
        self.search.names.entry(name.to_owned()).or_insert(origin);
    }

    pub fn search_components_for(&mut self, sign: Sign, origin: &Origin) {
        self.search.signs.entry(sign).or_insert(origin.clone());
    }

    pub(super) fn search_unparsed(&mut self) {
        let Search { names, signs } = &self.search;
        if names.is_empty() && signs.is_empty() {
            return;
        }
        let used: HashSet<Use> = self.usage.all_uses().flat_map(|it| it.iter()).collect();
        let (patterns, origins): (Vec<_>, Vec<_>) = signs
            .iter()
            .map(|(it, origin)| (it.pattern(), origin))
            .unzip();
        let patterns = std::cell::LazyCell::new(|| RegexSet::new(&patterns));
        let files = self.difference.files.iter();
        for file in files.filter(|it| it.is_listed && !it.has_code()) {
            let accesses = [Access::Read, Access::Loaded].map(|it| Use::path(it, file.path()));
            let [is_read, is_loaded] = accesses.map(|it| used.contains(&it));
            if !(is_read || is_loaded) || Role::of(file.path()) == Role::Configuration {
                continue;
            }
            let text = self.difference.reader.text(file);
            let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            let by_sign = || match &*patterns {
                Ok(set) => set.matches(&text).iter().map(|at| origins[at]).min(),
                // So many have changed that the patterns are too large.
                Err(_) => origins.iter().copied().min(),
            };
            let by_name = words.find_map(|word| names.get(word));
            if let Some(origin) = by_name.or_else(|| is_loaded.then(by_sign)?) {
                let cause = || Cause::ReadsUserOf {
                    file: file.path().to_owned(),
                    origin: origin.clone(),
                };
                accesses.into_iter().for_each(|it| self.hits.add(it, cause));
            }
        }
    }
}
