//! The settings that apply to one call of pytest.

use std::path::{Path, PathBuf};

use super::{options_in_variable, split_off_paths};
use crate::base::shell::Word;
use crate::project::manifest::pytest::read;
use crate::runners::ProgramCall;
use crate::runners::arguments::Arguments;

/// The files that may hold settings, in the order in which pytest tries them.
const FILES: [&str; 7] = [
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];

/// The configuration that one call of pytest finds. The rules are those of its `determine_setup`.
#[derive(PartialEq)]
pub struct Configuration {
    pub file: Option<PathBuf>,
    /// pytest's `rootdir`, where node IDs start.
    pub root: PathBuf,
    entries: Vec<(String, String)>,
}

impl Configuration {
    pub fn of(call: &ProgramCall, arguments: &Arguments) -> Self {
        let scope = &call.scope;
        let given = [&options_in_variable(scope), arguments];
        let option = |names| {
            let values = given.iter().flat_map(|arguments| arguments.values(names));
            values.last().map(|value| scope.path(value))
        };
        let folder = |word: Word| {
            let path = scope.path(word.text.split("::").next().unwrap_or_default());
            // The shell will turn `tests/*.py` into files of that folder.
            let is_pattern = |path: &&Path| path.to_string_lossy().contains(['*', '?']);
            let fixed = (path.ancestors()).find(|path| path.exists() || !is_pattern(path))?;
            let folder = fixed.parent().filter(|_| fixed.is_file()).unwrap_or(fixed);
            folder.is_dir().then(|| folder.to_owned())
        };
        let paths = (given.iter()).flat_map(|arguments| split_off_paths(arguments, scope).1);
        let folders = Vec::from_iter(paths.filter_map(folder));
        let shared = common_ancestor(&folders).unwrap_or(&scope.dir);

        let named_root = option("--rootdir");
        let mut file = option("-c --config-file").or_else(|| find_file(&[shared]));
        let mut root = (file.as_deref().filter(|file| file.is_file()))
            .and_then(Path::parent)
            .or_else(|| (shared.ancestors()).find(|dir| dir.join("setup.py").is_file()))
            .map(Path::to_owned);
        if file.is_none() && root.is_none() && named_root.is_none() {
            file = find_file(&Vec::from_iter(folders.iter().map(PathBuf::as_path)));
            root = file.as_deref().and_then(Path::parent).map(Path::to_owned);
        }
        let around = || {
            let both = [scope.dir.clone(), shared.to_owned()];
            let around = common_ancestor(&both).filter(|dir| dir.parent().is_some());
            around.unwrap_or(shared).to_owned()
        };
        Self {
            root: named_root.or(root).unwrap_or_else(around),
            entries: file.as_deref().and_then(read).unwrap_or_default(),
            file,
        }
    }

    pub fn words(&self, key: &str) -> Vec<Word> {
        self.entries
            .iter()
            .filter(|(name, _)| name == key)
            .flat_map(|(_, value)| split(value))
            .collect()
    }
}

/// The first file with settings, in or above one of `folders`; failing that, any `pyproject.toml` there.
fn find_file(folders: &[&Path]) -> Option<PathBuf> {
    let files = || {
        let dirs = folders.iter().flat_map(|folder| folder.ancestors());
        (dirs.flat_map(|dir| FILES.map(|name| dir.join(name)))).filter(|file| file.is_file())
    };
    let is_own = |file: &Path| file.ends_with("pytest.toml") || file.ends_with(".pytest.toml");
    (files().find(|file| is_own(file) || read(file).is_some()))
        .or_else(|| files().find(|file| file.ends_with("pyproject.toml")))
}

fn common_ancestor(paths: &[PathBuf]) -> Option<&Path> {
    (paths.first()?.ancestors()).find(|dir| paths.iter().all(|path| path.starts_with(dir)))
}

/// The words of a setting or variable. pytest reads quotes in them, and expands nothing.
pub fn split(value: &str) -> Vec<Word> {
    let mut words: Vec<String> = Vec::new();
    let (mut quote, mut is_in_word) = (None, false);
    let mut characters = value.chars();
    while let Some(c) = characters.next() {
        if c.is_whitespace() && quote.is_none() {
            is_in_word = false;
            continue;
        }
        if !std::mem::replace(&mut is_in_word, true) {
            words.push(String::new());
        }
        match (c, quote) {
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if open == c => quote = None,
            ('\\', None) => words
                .last_mut()
                .into_iter()
                .for_each(|word| word.extend(characters.next())),
            _ => words.last_mut().into_iter().for_each(|word| word.push(c)),
        }
    }
    words.iter().map(|word| Word::literal(word)).collect()
}
