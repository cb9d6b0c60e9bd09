//! pre-commit installs its hooks and lets them rewrite files. Those that are known linters run without it, and only check.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use regex::Regex;
use serde_json::Value;

use super::{Check, Finder, Obstacle, doubt, judge};
use crate::base::error::InputError;
use crate::base::git::listing::Listing;
use crate::base::words::lists;
use crate::base::{files, shell};
use crate::discover::Found;
use crate::model::check_kind::CheckKind;
use crate::project::manifest::yaml;
use crate::runners::step::path_word;
use crate::runners::{NonTestCommand, Step, StepKind};

pub const FILE_NAME: &str = ".pre-commit-config.yaml";

pub const COMMAND: &str = "pre-commit run --all-files";

/// A longer list of paths is no command to read or type.
const MAX_PATHS: usize = 200;

struct Linter {
    /// The ids of its hooks.
    ids: &'static str,
    command: &'static str,
    /// The `args` of its hook, unless the project gives others.
    default_arguments: &'static str,
    /// The endings of the files that its hook takes; empty for all.
    endings: &'static str,
    takes_folders: bool,
}

const fn linter(ids: &'static str, command: &'static str, endings: &'static str) -> Linter {
    Linter {
        ids,
        command,
        default_arguments: "",
        endings,
        takes_folders: true,
    }
}

const PYTHON: &str = "py pyi";

const LINTERS: &[Linter] = &[
    linter(
        "ruff ruff-check",
        "ruff check --no-fix --force-exclude",
        PYTHON,
    ),
    linter("ruff-format", "ruff format --check --force-exclude", PYTHON),
    linter("black black-jupyter", "black --check", PYTHON),
    linter("isort", "isort --check-only --filter-files", PYTHON),
    linter("flake8", "flake8", "py"),
    Linter {
        default_arguments: "--ignore-missing-imports --scripts-are-modules",
        takes_folders: false,
        ..linter("mypy", "mypy", PYTHON)
    },
    linter("codespell", "codespell", ""),
    linter("typos", "typos --force-exclude", ""),
    linter("prettier", "prettier --check --ignore-unknown", ""),
    Linter {
        takes_folders: false,
        ..linter("eslint", "eslint", "js jsx")
    },
    linter("yamllint", "yamllint", "yml yaml"),
    Linter {
        takes_folders: false,
        ..linter("shellcheck", "shellcheck", "sh bash")
    },
];

/// The options by which linters rewrite files, and those that go only with them.
const FIXING: &str = "--fix --unsafe-fixes --exit-non-zero-on-fix --exit-non-zero-on-format --show-fixes --write --write-changes -w --list-different";

/// The endings of pre-commit's file types, where they are not the type's name.
const TYPES: &[(&str, &str)] = &[
    ("python", "py"),
    ("jupyter", "ipynb"),
    ("javascript", "js mjs cjs"),
    ("yaml", "yml yaml"),
    ("markdown", "md"),
    ("shell", "sh bash"),
    ("rust", "rs"),
    ("ruby", "rb"),
];

pub fn is_run_by(step: &Step) -> bool {
    matches!(step.kind, StepKind::NonTest(NonTestCommand::Rewrite))
        && judge::has_word(step, "pre-commit pre_commit prek")
        && judge::has_word(step, "run")
}

/// Whether pre-commit.ci runs the hooks for pull requests.
pub fn has_own_ci(root: &Path) -> bool {
    yaml::read(&root.join(FILE_NAME)).is_ok_and(|config| config.get("ci").is_some())
}

/// All hooks of the repo at `root`, as a check that is not run.
pub fn whole(root: &Path) -> Check {
    let found = Found::new(COMMAND, root, &root.join(FILE_NAME));
    Check::new(
        "pre-commit",
        CheckKind::Lint,
        found,
        Some(Obstacle::SideEffects),
    )
}

/// `check`, or if it runs pre-commit, the hooks that can run alone and an entry for the others.
pub fn expand(finder: &mut Finder, mut check: Check) -> Result<Vec<Check>, InputError> {
    let is_open = matches!(
        check.obstacle,
        Some(Obstacle::SideEffects | Obstacle::Action(_))
    );
    if !is_open || !check.found.dir.is_dir() {
        return Ok(vec![check]);
    }
    let tree = finder.follow(&check.found.command, &check.found.dir)?;
    let Some(call) = tree.walk().find(|step| is_run_by(step)) else {
        return Ok(vec![check]);
    };
    let words = judge::words(call);
    let file = finder.root.join(FILE_NAME);
    let config = yaml::read(&file)?;
    let repos = yaml::items(&config["repos"]).into_iter();
    let mut hooks: Vec<&Value> = repos.flat_map(|repo| yaml::items(&repo["hooks"])).collect();
    if hooks.is_empty() || judge::has_word(call, "-c --config") {
        return Ok(vec![check]);
    }
    let is_named = |hook: &&Value| words.contains(&id(hook));
    if hooks.iter().any(is_named) {
        hooks.retain(is_named);
    }
    let skipped = call
        .source
        .split_whitespace()
        .find_map(|word| word.strip_prefix("SKIP="));
    let skipped = skipped
        .map(str::to_owned)
        .or(call.scope.value("SKIP"))
        .unwrap_or_default();
    hooks.retain(|hook| {
        let stages = yaml::items(hook.get("stages").unwrap_or(&config["default_stages"]));
        let is_due = |stage: &str| lists("commit pre-commit", stage) || words.contains(&stage);
        !skipped.split([',', '\'', '"']).any(|name| name == id(hook))
            && (stages.is_empty() || stages.iter().filter_map(|it| it.as_str()).any(is_due))
    });
    let Ok(listing) = Listing::read(finder.root) else {
        return Ok(vec![check]);
    };
    let mut repo_files: Vec<PathBuf> = listing.files().map(PathBuf::from).collect();
    repo_files.retain(|file| finder.root.join(file).is_file());
    let (mut checks, mut others) = (Vec::new(), Vec::new());
    for hook in hooks {
        match of_hook(finder, &config, hook, &repo_files)? {
            PreCommitHook::Checks(kind, command) => {
                checks.push(Check::new(
                    id(hook),
                    kind,
                    Found::new(command, finder.root, &file),
                    None,
                ));
            }
            PreCommitHook::HasNoFiles => {}
            PreCommitHook::NeedsPreCommit => others.push(id(hook)),
        }
    }
    let does_more = !judge::kinds(&tree).is_empty();
    if !others.is_empty() {
        check.name = format!("{} ({})", check.name, others.join(", "));
    }
    check.obstacle = Some(Obstacle::SideEffects);
    checks.extend((does_more || !others.is_empty()).then_some(check));
    Ok(checks)
}

fn id(hook: &Value) -> &str {
    hook["id"].as_str().unwrap_or_default()
}

enum PreCommitHook {
    Checks(CheckKind, String),
    HasNoFiles,
    NeedsPreCommit,
}

fn of_hook(
    finder: &mut Finder,
    config: &Value,
    hook: &Value,
    repo_files: &[PathBuf],
) -> Result<PreCommitHook, InputError> {
    let entry = hook["entry"].as_str();
    let linter = LINTERS.iter().find(|linter| lists(linter.ids, id(hook)));
    let Some(start) = entry.or(linter.map(|linter| linter.command)) else {
        return Ok(PreCommitHook::NeedsPreCommit);
    };
    let arguments = match (hook.get("args"), linter) {
        _ if start.contains("sh -c ") => String::new(),
        (None, Some(linter)) if entry.is_none() => linter.default_arguments.to_owned(),
        _ => {
            let given = yaml::items(&hook["args"])
                .into_iter()
                .filter_map(yaml::scalar);
            Vec::from_iter(given.map(|word| shell::quote(&word))).join(" ")
        }
    };
    let words = start.split(' ').chain(arguments.split(' '));
    let words: Vec<&str> = words
        .filter(|word| !word.is_empty() && !lists(FIXING, word))
        .collect();
    let Some(mut command) = installed(&words.join(" "), finder.root) else {
        return Ok(PreCommitHook::NeedsPreCommit);
    };
    let mut tree = finder.follow(&command, finder.root)?;
    let is_lone_formatter = matches!(tree.children(), [only] if only.children().is_empty()
        && judge::has_word(only, "format fmt black isort prettier") && !judge::has_word(only, "--check --check-only --"));
    if is_lone_formatter {
        command.push_str(" --check");
        tree = finder.follow(&command, finder.root)?;
    }
    let kind = judge::kinds(&tree)
        .last()
        .copied()
        .filter(|kind| *kind < CheckKind::Build);
    let is_check =
        judge::is_safe(&tree) && doubt::about(&tree, false).or(judge::needs(&tree)).is_none();
    let (Some(kind), true) = (kind, is_check) else {
        return Ok(PreCommitHook::NeedsPreCommit);
    };
    // `bash -c` does not pass the files on.
    if hook["pass_filenames"] == false || start.contains("sh -c ") {
        return Ok(PreCommitHook::Checks(kind, command));
    }
    Ok(match paths(config, hook, linter, repo_files) {
        Some(paths) if paths.is_empty() => PreCommitHook::HasNoFiles,
        Some(paths) if paths.len() <= MAX_PATHS => {
            let words = paths
                .iter()
                .map(|path| path_word(&finder.root.join(path), finder.root));
            PreCommitHook::Checks(
                kind,
                format!("{command} {}", shell::join(&Vec::from_iter(words))),
            )
        }
        _ => PreCommitHook::NeedsPreCommit,
    })
}

/// `command` with its program as the project or the machine has it; `None` if neither does.
fn installed(command: &str, root: &Path) -> Option<String> {
    let program = command.split(' ').next()?;
    let mut own = [".venv/bin", "venv/bin", "node_modules/.bin"].into_iter();
    if let Some(folder) = own.find(|folder| root.join(folder).join(program).is_file()) {
        return Some(format!("{folder}/{command}"));
    }
    let path = std::env::var_os("PATH")?;
    let is_there = std::env::split_paths(&path).any(|folder| folder.join(program).is_file());
    is_there.then(|| command.to_owned())
}

/// The files that `hook` gets, with a folder in place of all that it holds. `None` if a pattern cannot be read.
fn paths(
    config: &Value,
    hook: &Value,
    linter: Option<&Linter>,
    repo_files: &[PathBuf],
) -> Option<BTreeSet<PathBuf>> {
    let pattern =
        |level: &Value, key: &str, default| Regex::new(level[key].as_str().unwrap_or(default)).ok();
    let wanted = [pattern(config, "files", "")?, pattern(hook, "files", "")?];
    let unwanted = [
        pattern(config, "exclude", "^$")?,
        pattern(hook, "exclude", "^$")?,
    ];
    let own_endings = linter.map_or("", |linter| linter.endings);
    let endings = match endings(hook) {
        given if !given.is_empty() => given,
        // A pattern of its own takes the place of the one that ESLint's hook has.
        _ if id(hook) == "eslint" && hook.get("files").is_some() => String::new(),
        _ => own_endings.to_owned(),
    };
    let has_ending = |file: &Path, endings: &str| {
        endings.is_empty()
            || file
                .extension()
                .is_some_and(|it| lists(endings, &it.to_string_lossy()))
    };
    let (taken, left): (Vec<&PathBuf>, Vec<&PathBuf>) = repo_files.iter().partition(|file| {
        let name = file.to_string_lossy();
        has_ending(file, &endings)
            && wanted.iter().all(|pattern| pattern.is_match(&name))
            && !unwanted.iter().any(|pattern| pattern.is_match(&name))
    });
    let spared = left
        .into_iter()
        .filter(|file| has_ending(file, own_endings));
    let mixed: BTreeSet<&Path> = spared.flat_map(|file| file.ancestors()).collect();
    let takes_folders = linter.is_some_and(|linter| linter.takes_folders);
    let widest = |file: &&PathBuf| {
        let folders = file.ancestors().skip(1).filter(|_| takes_folders);
        let whole =
            folders.take_while(|folder| !mixed.contains(folder) && *folder != Path::new(""));
        files::normalize(whole.last().unwrap_or(file))
    };
    Some(taken.iter().map(widest).collect())
}

fn endings(hook: &Value) -> String {
    let types = ["types", "types_or"]
        .into_iter()
        .flat_map(|key| yaml::items(&hook[key]));
    let types = types
        .filter_map(Value::as_str)
        .filter(|name| !lists("file text", name));
    let each = types.map(|name| {
        TYPES
            .iter()
            .find(|(known, _)| *known == name)
            .map_or(name, |(_, endings)| endings)
    });
    Vec::from_iter(each).join(" ")
}
