//! The settings that apply to one call of pytest.

use std::path::{Path, PathBuf};

use super::{file_of, options_in_variable, split_off_paths};
use crate::base::files;
use crate::base::glob::Glob;
use crate::base::shell::Word;
use crate::project::manifest::{ini, toml_value};
use crate::runners::arguments::Arguments;
use crate::runners::test_file::glob_in;
use crate::runners::{ProgramCall, RunnerCall, Scope};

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
    pub fn of_call(call: &RunnerCall) -> Self {
        Self::of(&call.command, &call.arguments)
    }

    pub fn of(call: &ProgramCall, arguments: &Arguments) -> Self {
        let scope = &call.scope;
        let given = [&options_in_variable(scope), arguments];
        let option = |names| {
            let values = given.iter().flat_map(|arguments| arguments.values(names));
            values.last().map(|value| scope.path(value))
        };
        let folder = |word: Word| {
            let path = file_of(&word, scope);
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

    /// That of a call with no arguments in `dir`.
    pub fn of_folder(dir: &Path) -> Self {
        let call = ProgramCall {
            words: Vec::new(),
            scope: Scope::new(dir),
        };
        Self::of(&call, &Arguments::default())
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
    Word::literals(shell_words::split(value).unwrap_or_default())
}

/// The settings in `dir`, lists joined by spaces; `None` if no file there configures pytest.
pub fn in_folder(dir: &Path) -> Option<Vec<(String, String)>> {
    FILES.iter().find_map(|name| read(&dir.join(name)))
}

/// The settings in `file`; `None` if it has no place for them.
fn read(file: &Path) -> Option<Vec<(String, String)>> {
    let text = files::read_text(file).ok()??;
    let from_toml = |path: &[&str]| {
        let table = toml_value(file, path)?;
        let text = |value: &toml::Value| match value.as_array() {
            Some(items) => shell_words::join(items.iter().filter_map(toml::Value::as_str)),
            None => value.as_str().unwrap_or_default().to_owned(),
        };
        let table = table.get("ini_options").unwrap_or(&table).as_table()?;
        let entries = table.iter().map(|(key, value)| (key.clone(), text(value)));
        Some(entries.collect())
    };
    match file.file_name()?.to_str()? {
        "pytest.toml" | ".pytest.toml" => from_toml(&["pytest"]),
        "pytest.ini" | ".pytest.ini" => Some(ini_section(&text, "[pytest]").unwrap_or_default()),
        name if name.ends_with(".toml") => from_toml(&["tool", "pytest"]),
        name if name.ends_with(".cfg") => ini_section(&text, "[tool:pytest]"),
        _ => ini_section(&text, "[pytest]"),
    }
}

fn ini_section(text: &str, header: &str) -> Option<Vec<(String, String)>> {
    let entries = ini::section(text, header)?.into_iter();
    let entries = entries.map(|(key, lines)| (key.to_owned(), lines.join("\n")));
    Some(entries.collect())
}

/// The files that pytest collects from a folder.
pub fn file_names(configuration: &Configuration) -> Glob {
    let mut names = configuration.words("python_files");
    if names.is_empty() {
        names = Word::literals(["test_*.py", "*_test.py"]);
    }
    Glob::any_of(names.iter().map(|name| format!("**/{}", name.text)))
}

/// The files and folders that pytest is told to pass by.
pub fn ignored(call: &RunnerCall) -> Glob {
    let dir = call.dir();
    let mut words = Vec::from_iter(call.command.words.iter().map(|word| word.text.clone()));
    let mut patterns = Vec::new();
    for (key, value) in in_folder(dir).unwrap_or_default() {
        let values = value.split_whitespace();
        let values = values.map(|value| value.trim_matches(['\'', '"']).to_owned());
        match key.as_str() {
            "addopts" => words.extend(values),
            "norecursedirs" => patterns.extend(values.map(|name| format!("**/{name}"))),
            _ => {}
        }
    }
    let words: Vec<&str> = words.iter().flat_map(|word| word.split('=')).collect();
    for pair in words.windows(2) {
        match pair[0] {
            "--ignore" => patterns.push(pair[1].to_owned()),
            "--ignore-glob" => patterns.push(format!("**/{}", pair[1])),
            _ => {}
        }
    }
    // A folder that it is pointed at is entered all the same.
    patterns.retain(|pattern| {
        let name = pattern.trim_start_matches("**/");
        !(call.selection.paths.iter()).any(|path| path.ends_with(name))
    });
    Glob::any_of(patterns.iter().map(|pattern| glob_in(dir, pattern)))
}
