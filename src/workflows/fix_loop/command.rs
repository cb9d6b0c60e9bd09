//! Changes to the files that say what a test command runs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::base::shell;
use crate::base::words::{lists, mentions};
use crate::command::Follower;
use crate::model::issue::{Issue, IssueKind, Position};
use crate::plan::Job;
use crate::project::{config, manifest, strategy};
use crate::runners::{Step, StepKind};
use crate::source::change::FileChange;
use crate::source::language::Language;

/// A tool, and the parts of a name that mark the files which it reads or includes.
const RECIPE_FILES: [(&str, &str); 3] = [
    ("make gmake", "makefile gnumakefile mk mak make"),
    ("just", "justfile just"),
    ("task go-task", "taskfile"),
];

/// What the command of a run leads to. It is taken before any fixer has been at work.
pub struct Reach {
    job: Job,
    /// The text of every step.
    steps: String,
    /// The scripts and programs that it goes through; absolute.
    files: BTreeSet<PathBuf>,
}

impl Reach {
    pub fn of(job: &Job) -> Self {
        let mut follower = Follower::thorough();
        let whole = follower.follow(&job.command().text, &job.command().dir);
        let steps = whole.iter().flat_map(Step::walk).map(|step| &*step.source);
        // This tree ends at a script that shows no runner: what that starts may be the code under test.
        let programs = job.command().steps().flat_map(programs);
        let scripts = follower.scripts.into_iter();
        Self {
            job: job.clone(),
            steps: Vec::from_iter(steps.chain([&*job.command().text])).join("\n"),
            files: programs
                .chain(scripts.filter(|file| is_part_of_suite(file)))
                .collect(),
        }
    }

    /// Those of `changes` after which the run may do less. It `is_comparable` if its tests were all read before and after.
    pub fn weakenings(&self, changes: &[FileChange], is_comparable: bool) -> Vec<Issue> {
        let judge = |change: &FileChange| {
            let path = &change.path;
            let description =
                if path == Path::new(config::FILE_NAME) || path == Path::new(strategy::PATH) {
                    "It decides what runs, and the loop kept to the commands of its first run."
                } else if self.may_do_less_after(change, is_comparable) {
                    "The test command changed, and may now run less."
                } else {
                    return None;
                };
            let issue = Issue::new(IssueKind::ConfigWeakened, &self.job.suite.repo, description);
            Some(issue.at(Some(Position::new(path, Some(change.first_line())))))
        };
        changes.iter().filter_map(judge).collect()
    }

    fn may_do_less_after(&self, change: &FileChange, is_comparable: bool) -> bool {
        let (Some(_), Some(name)) = (&change.before, change.path.file_name()) else {
            return false;
        };
        let ([before, after], name) = (change.texts(), name.to_string_lossy());
        if lists(manifest::WITH_SCRIPTS, &name) {
            return reached(&self.steps, before) != reached(&self.steps, after);
        }
        let is_code = Language::of(&change.path).is_some();
        let holds_recipes = |(tools, names): &(&str, &str)| {
            !is_code
                && !name.ends_with(".md")
                && name
                    .to_lowercase()
                    .split('.')
                    .any(|part| lists(names, part))
                && words(&self.steps).any(|word| lists(tools, word))
        };
        let is_script = self.files.contains(&self.job.suite.root.join(&change.path))
            && !(is_comparable && is_code);
        // A recipe file also builds the code, and an honest fix may extend it.
        let is_extension = || {
            let mut kept = after.split_whitespace();
            is_comparable && (before.split_whitespace()).all(|old| kept.any(|new| new == old))
        };
        (is_script || RECIPE_FILES.iter().any(holds_recipes))
            && change.before != change.after
            && !is_extension()
    }
}

/// The files that `step` starts, where it cannot be followed further.
fn programs(step: &Step) -> Vec<PathBuf> {
    let call = match &step.kind {
        StepKind::Tests(suite) => &suite.command,
        StepKind::Unknown(call) => call,
        _ => return Vec::new(),
    };
    let mut words = call.words.iter().map(|word| &*word.text);
    let mut files = Vec::from_iter(words.next().map(|name| call.scope.path(name)));
    if call.is_interpreter() {
        // What follows a script or a module are its own arguments, which may be the code under test.
        let mut is_preloaded = false;
        for word in words.take_while(|&word| word != "-m") {
            let file = call.scope.path(word);
            if file.is_file() {
                files.push(file);
                if !is_preloaded {
                    break;
                }
            }
            is_preloaded = ["-r", "--require", "--import", "--loader", "--preload"].contains(&word);
        }
    }
    files
}

/// Whether a script, however deep, is seen to test or check rather than to be tested.
fn is_part_of_suite(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else {
        return false;
    };
    let name = name.to_string_lossy();
    let is_unknown = |step: &Step| matches!(step.kind, StepKind::Unknown(_));
    let tree = Follower::default().follow(&format!("sh {}", shell::quote(&name)), folder);
    folder
        .file_name()
        .is_some_and(|folder| mentions(&folder.to_string_lossy(), "test tests ci"))
        || mentions(&name, "check checks ci verify")
        || tree.is_ok_and(|tree| !tree.children().iter().any(is_unknown))
}

fn words(script: &str) -> impl Iterator<Item = &str> {
    let words = script.split(|c: char| c.is_whitespace() || "'\";&|()".contains(c));
    words.filter(|word| !word.is_empty())
}

/// `steps`, and the scripts of `manifest` that they may lead to. All of a manifest that is not plain JSON.
fn reached(steps: &str, manifest: &str) -> String {
    let Ok(parsed) = serde_json::from_str::<Value>(manifest) else {
        return manifest.to_owned();
    };
    let tables = ["scripts", "tasks"].map(|key| parsed[key].as_object());
    let mut scripts = Vec::from_iter(tables.into_iter().flatten().flatten());
    scripts.sort_by_key(|(name, _)| *name);
    let mut text = steps.to_owned();
    let is_named = |name: &str, text: &str| {
        words(text).any(|word| {
            matches!(name.strip_suffix(word), Some("" | "pre" | "post"))
                || (word.strip_suffix(":*")).is_some_and(|start| name.starts_with(start))
        })
    };
    while let Some(at) = scripts.iter().position(|(name, _)| is_named(name, &text)) {
        let script = scripts.remove(at).1;
        text.push('\n');
        text.push_str(
            &script
                .as_str()
                .map_or_else(|| script.to_string(), str::to_owned),
        );
    }
    text
}
