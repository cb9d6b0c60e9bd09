//! The tests that Go files declare, and the folders of packages.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::go_work;
use crate::base::files;
use crate::source::language::test_files::is_go_test;

/// Comments and strings. They come first in a pattern, so that code inside one is passed over.
pub const PROSE: &str = r#"//.*|(?s:/\*.*?\*/)|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'"#;

static DECLARATION: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(
        r"{PROSE}|\bfunc\s+((?:Test|Example|Fuzz)\w*)\s*\("
    ))
    .ok()
});

pub struct Declared {
    pub name: String,
    pub file: PathBuf,
    pub line: usize,
}

/// Whether `tag` takes `file` out of the build, as in `//go:build !tag`.
pub fn is_built_without(file: &Path, tag: &str) -> bool {
    files::text_or_empty(file)
        .lines()
        .filter(|line| line.starts_with("//go:build") || line.starts_with("// +build"))
        .flat_map(|line| line.split([' ', ',']))
        .any(|term| term.strip_prefix('!') == Some(tag))
}

pub fn tests_in(file: &Path) -> Vec<Declared> {
    let text = files::text_or_empty(file);
    let names = DECLARATION
        .iter()
        .flat_map(|pattern| pattern.captures_iter(&text))
        .filter_map(|found| found.get(1));
    let declared = |name: regex::Match| Declared {
        name: name.as_str().to_owned(),
        file: file.to_owned(),
        line: files::line_of(&text, name.start()),
    };
    names
        .filter(|name| name.as_str() != "TestMain")
        .map(declared)
        .collect()
}

/// The tests of the package in `dir`. Those in files for another system come last.
pub fn tests_of_package(dir: &Path) -> Vec<Declared> {
    let mut files = files::entries(dir);
    files.retain(|file| is_go_test(file));
    files.sort_by_key(|file| is_foreign(file));
    files.iter().flat_map(|file| tests_in(file)).collect()
}

fn is_foreign(file: &Path) -> bool {
    let own_system = crate::base::platform::SYSTEM_NAME.to_lowercase();
    let mut others = ["windows", "darwin", "linux", "freebsd", "js", "plan9"]
        .into_iter()
        .filter(|system| *system != own_system);
    others.any(|system| {
        file.to_string_lossy()
            .ends_with(&format!("_{system}_test.go"))
    })
}

/// Whether the `//go:build` line of `text` surely holds under `tags`. One with brackets is not worked out.
fn is_built(text: &str, tags: &str) -> bool {
    let Some(constraint) = text
        .lines()
        .find_map(|line| line.strip_prefix("//go:build "))
    else {
        return true;
    };
    let system = crate::base::platform::SYSTEM_NAME.to_lowercase();
    let is_set = |tag: &str| {
        tag.starts_with("go1.")
            || tags
                .split([',', ' '])
                .chain(["unix", &system])
                .any(|set| set == tag)
    };
    let holds = |term: &str| {
        term.strip_prefix('!')
            .map_or(is_set(term), |tag| !is_set(tag))
    };
    !constraint.contains('(')
        && constraint
            .split("||")
            .any(|all| all.split("&&").map(str::trim).all(holds))
}

/// The text of the file in `dir` that has a `TestMain`, and the tests that are built along with it under `tags`.
pub fn tests_behind_main(dir: &Path, tags: &str) -> Option<(String, Vec<Declared>)> {
    let mut files = files::entries(dir);
    files.retain(|file| is_go_test(file) && !is_foreign(file));
    let texts = Vec::from_iter(files.iter().map(|file| files::text_or_empty(file)));
    let mut mains = texts.iter().filter(|text| text.contains("func TestMain("));
    let main = mains
        .clone()
        .find(|text| is_built(text, tags))
        .or(mains.next())?;
    let built = files
        .iter()
        .zip(&texts)
        .filter(|(_, text)| *text == main || is_built(text, tags));
    let mut tests = Vec::from_iter(built.flat_map(|(file, _)| tests_in(file)));
    // An example without an expected output is only compiled.
    tests.retain(|test| !test.name.starts_with("Example"));
    Some((main.clone(), tests))
}

/// The nearest folder at or above `path` that holds a file of this name.
pub fn above<'a>(path: &'a Path, name: &str) -> Option<&'a Path> {
    path.ancestors().find(|dir| dir.join(name).is_file())
}

/// The import paths and folders of the modules that `go` sees from `dir`.
pub fn modules(dir: &Path) -> Vec<(String, PathBuf)> {
    let read = |file: PathBuf| files::text_or_empty(&file);
    let mut folders: Vec<PathBuf> = above(dir, "go.mod")
        .map(Path::to_owned)
        .into_iter()
        .collect();
    if let Some(root) = above(dir, go_work::FILE_NAME) {
        let workspace = read(root.join(go_work::FILE_NAME));
        folders.extend(
            go_work::folders(&workspace)
                .iter()
                .map(|folder| files::normalize(&root.join(folder))),
        );
    }
    let module = |folder: PathBuf| {
        let text = read(folder.join("go.mod"));
        let path = text.lines().find_map(|line| {
            line.trim()
                .strip_prefix("module")?
                .split_whitespace()
                .next()
        })?;
        Some((path.trim_matches('"').to_owned(), folder))
    };
    folders.into_iter().filter_map(module).collect()
}

pub fn folder_of(package: &str, modules: &[(String, PathBuf)]) -> Option<PathBuf> {
    let inside = |(path, folder): &(String, PathBuf)| {
        Some(files::normalize(
            &folder.join(Path::new(package).strip_prefix(path).ok()?),
        ))
    };
    modules
        .iter()
        .filter_map(inside)
        .find(|folder| folder.is_dir())
}

/// The build tags without which Go leaves `file` out on every machine.
pub fn custom_tags(file: &Path) -> Vec<String> {
    const OWN: [&str; 7] = ["linux", "darwin", "unix", "amd64", "arm64", "cgo", "gc"];
    let text = files::text_or_empty(file);
    let mut header = text
        .lines()
        .take_while(|line| !line.starts_with("package "));
    let constraint = header.find_map(|line| line.strip_prefix("//go:build "));
    let terms = constraint
        .filter(|it| !it.contains("||"))
        .unwrap_or_default();
    let is_custom = |tag: &&str| crate::base::shell::is_name(tag) && !OWN.contains(tag);
    let tags = terms.split("&&").map(str::trim).filter(is_custom);
    tags.map(str::to_owned).collect()
}
