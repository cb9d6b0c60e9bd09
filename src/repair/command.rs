//! Changes to the files that say what a test command runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::analyze::{Issue, IssueKind};
use crate::guard::FileChange;
use crate::manifest::package;
use crate::plan::Run;
use crate::runner::{Language, lists};
use crate::workspace::config;
use crate::{files, strategy};

const INTERPRETERS: &str = "sh bash node python python3 ruby";

const RECIPE_FILES: [(&str, &str); 3] = [
    ("make", "Makefile makefile GNUmakefile"),
    ("just", "justfile Justfile .justfile"),
    ("task", "Taskfile.yml Taskfile.yaml"),
];

/// Those of `changes` after which `run` may do less. It `is_comparable` if its tests were all read before and after.
pub fn weakenings(run: &Run, changes: &[FileChange], is_comparable: bool) -> Vec<Issue> {
    let manifest = files::read_text(&run.cwd.join(package::FILE_NAME));
    let whole = reached(&run.command, &manifest.ok().flatten().unwrap_or_default());
    let programs = programs(&whole, run);
    let judge = |change: &FileChange| {
        let path = &change.path;
        let name = path.file_name()?.to_str()?;
        let texts = [&change.before, &change.after].map(|text| text.as_deref().unwrap_or_default());
        let holds_recipes =
            |(tool, names): &(&str, &str)| lists(names, name) && words(&whole).any(|w| w == *tool);
        let is_script = programs.contains(path) && !(is_comparable && Language::of(path).is_some());
        let description =
            if path == Path::new(config::FILE_NAME) || path == Path::new(strategy::PATH) {
                "It decides what runs, and the loop kept to the commands of its first run."
            } else {
                let [before, after] = if name == package::FILE_NAME {
                    texts.map(|text| reached(&run.command, text))
                } else if is_script || RECIPE_FILES.iter().any(holds_recipes) {
                    texts.map(str::to_owned)
                } else {
                    return None;
                };
                let mut kept = after.split_whitespace();
                let only_adds = (before.split_whitespace()).all(|old| kept.any(|new| new == old));
                // A recipe file also builds the code, and an honest fix may extend it.
                let is_extension = only_adds && is_comparable && name != package::FILE_NAME;
                let is_harmless = before == after || is_extension;
                (change.before.is_some() && !is_harmless)
                    .then_some("The test command changed, and may now run less.")?
            };
        let issue = Issue::new(IssueKind::ConfigWeakened, &run.repo, description);
        Some(issue.at(Some(format!("{}:{}", path.display(), change.first_line()))))
    };
    changes.iter().filter_map(judge).collect()
}

fn words(script: &str) -> impl Iterator<Item = &str> {
    let words = script.split(|c: char| c.is_whitespace() || "'\";&|()".contains(c));
    words.filter(|word| !word.is_empty())
}

/// `command`, and the scripts of this package.json that it may lead to, one to a line.
fn reached(command: &str, manifest: &str) -> String {
    let manifest: Value = serde_json::from_str(manifest).unwrap_or_default();
    let mut scripts = Vec::from_iter(manifest["scripts"].as_object().into_iter().flatten());
    scripts.sort_by_key(|(name, _)| *name);
    let mut text = command.to_owned();
    let is_named = |name: &str, text: &str| {
        words(text).any(|word| {
            matches!(name.strip_suffix(word), Some("" | "pre" | "post"))
                || (word.strip_suffix(":*")).is_some_and(|start| name.starts_with(start))
        })
    };
    while let Some(at) = scripts.iter().position(|(name, _)| is_named(name, &text)) {
        text.push('\n');
        text.push_str(scripts.remove(at).1.as_str().unwrap_or_default());
    }
    text
}

/// The files that `script` starts as programs, relative to the repo's root.
fn programs(script: &str, run: &Run) -> BTreeSet<PathBuf> {
    let program = |step| words(step).find(|word| !word.contains('=') && !lists(INTERPRETERS, word));
    (script.split(['\n', ';', '&', '|']).filter_map(program))
        .map(|program| files::relative(&files::normalize(&run.cwd.join(program)), &run.root))
        .collect()
}
