//! Keeps Python at the base: a stand-in for the active virtual environment, and orders for the import hook.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use super::environment::variable;
use super::installed::is_virtual_environment;
use super::layout::Layout;
use super::locks::is_aside;
use super::mirror::{Mirror, may_hold_paths, name_of};
use super::{Checkout, Execute};
use crate::base::files::entries;
use crate::base::git::listing;
use crate::base::platform::View;
use crate::command::ShellCommand;
use crate::execute::environment::Variables;
use crate::plan::Job;

/// Where the import hook finds its orders.
const ORDERS_VARIABLE: &str = "REGRESS_CHECKOUT";

/// Where the hook notes code that it imported from other repos.
const FOREIGN_IMPORTS: &str = "foreign-imports";

/// Tools that find a project's environment by the project's path, and how to ask them for it.
const MANAGERS: [(&str, &str); 2] = [
    ("poetry.lock", "poetry env info --path"),
    ("Pipfile", "pipenv --venv"),
];

/// The virtual environment of the `python3` that a command with `own` variables finds.
pub fn active_environment(own: &Variables) -> Option<PathBuf> {
    let path = variable("PATH", own).unwrap_or_default();
    let on_path = env::split_paths(&path).find(|dir| dir.join("python3").is_file());
    let named = ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV"].map(|name| variable(name, own));
    (on_path
        .and_then(|bin| bin.parent().map(Path::to_owned))
        .into_iter())
    .chain(named.into_iter().flatten().map(PathBuf::from))
    .find(|dir| dir.is_absolute() && is_virtual_environment(dir))?
    .canonicalize()
    .ok()
}

/// The environment that Poetry or Pipenv keeps for the project of `run`, if its command goes through one.
pub fn managed_environment(job: &Job, execute: Execute) -> Option<PathBuf> {
    let steps = job.command().tree()?;
    let (dir, question) = steps.runner_calls().find_map(|suite| {
        let scope = &suite.command.scope;
        let launches = |question: &str| {
            (scope.launcher.iter()).any(|word| question.split(' ').next() == Some(&word.text))
        };
        let is_used = |(file, question): &&(&str, &str)| {
            launches(question) && scope.dir.ancestors().any(|dir| dir.join(file).exists())
        };
        Some((scope.dir.clone(), MANAGERS.iter().find(is_used)?.1))
    })?;
    let question = ShellCommand::new(question, dir, job.command().env.clone());
    let answer = execute(Checkout::setup(job, question))?;
    (String::from_utf8_lossy(&answer.output).lines())
        .map(|line| PathBuf::from(line.trim()))
        .find(|dir| is_virtual_environment(dir))
}

/// Gives the environment `from` a stand-in, unless it leads to no working tree and `view` can cover it as it is.
///
/// With `starts_empty`, its packages are not those of the base, and a setup will install those.
pub fn stand_in(
    from: &Path,
    starts_empty: bool,
    view: Option<&View>,
    folder: &Path,
    layout: &Layout,
) -> io::Result<()> {
    let known = layout.moved(from);
    let is_covered = || view.is_some_and(|view| view.cover(from).is_ok());
    // One inside a repo is reused with the other dependencies, if it can be.
    let is_needed = match &known {
        Some(to) => starts_empty && !to.exists(),
        None => starts_empty || leads_back(from, layout) || !is_covered(),
    };
    if !is_needed {
        return Ok(());
    }
    let to = &known.unwrap_or_else(|| folder.join(format!("venv-{}", layout.moves().len())));
    layout.add(from, to);
    let mirror = Mirror { from, to, layout };
    match starts_empty {
        true => mirror.copy(is_in_new_environment),
        false => mirror.make(view),
    }
    .map(drop)
}

fn leads_back(environment: &Path, layout: &Layout) -> bool {
    let libraries = entries(&environment.join("lib"));
    let mut packages = libraries
        .iter()
        .flat_map(|dir| entries(&dir.join("site-packages")));
    packages.any(|path| {
        let names_repo = |text: String| layout.move_text(&text) != text;
        (may_hold_paths(&path) && fs::read_to_string(&path).is_ok_and(names_repo))
            || (path.is_symlink() && layout.moved(&path).is_some())
    })
}

fn is_in_new_environment(path: &Path) -> bool {
    let (name, folder) = (name_of(path), path.parent().unwrap_or(path));
    let kept: &[&str] = match name_of(folder) {
        "bin" => &["python", "pip", "activate"],
        "site-packages" => &["pip", "setuptools", "_distutils_hack", "wheel"],
        _ => return true,
    };
    let stem = name.split(['-', '.']).next().unwrap_or(name);
    kept.contains(&stem.trim_end_matches(|c: char| c.is_ascii_digit()))
}

/// Writes the hook's orders for the repos at `copies`, and adds the variables that keep Python's tools in the checkout.
pub fn confine(
    own: &mut Variables,
    copies: &[PathBuf],
    folder: &Path,
    layout: &Layout,
) -> io::Result<()> {
    let patterns = [
        ":(glob)**/pyproject.toml",
        ":(glob)**/setup.py",
        ":(glob)**/setup.cfg",
    ];
    let mut manifests = Vec::new();
    for copy in copies {
        let found = listing::tracked(copy, &patterns).map_err(io::Error::other)?;
        let found = found.iter().map(|file| copy.join(file));
        manifests.extend(found.filter(|file| !is_aside(file, copy)));
    }
    let orders = serde_json::to_string(&(
        folder,
        layout.moves(),
        manifests,
        folder.join(FOREIGN_IMPORTS),
    ))?;
    let file = folder.join("python.json");
    fs::write(&file, orders)?;
    own.insert(ORDERS_VARIABLE.to_owned(), file.display().to_string());
    for (name, value) in [
        // Else pip would install the base's dependencies for the whole machine.
        ("PIP_REQUIRE_VIRTUALENV", "true"),
        ("POETRY_VIRTUALENVS_IN_PROJECT", "true"),
        ("PIPENV_VENV_IN_PROJECT", "1"),
    ] {
        own.entry(name.to_owned()).or_insert(value.to_owned());
    }
    Ok(())
}

/// A repo outside the checkout from which a run there imported code.
pub fn foreign_import(folder: &Path) -> Option<PathBuf> {
    let notes = fs::read_to_string(folder.join(FOREIGN_IMPORTS)).ok()?;
    notes.lines().next().map(PathBuf::from)
}
