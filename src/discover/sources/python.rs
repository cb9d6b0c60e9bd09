//! Python's conventions: pytest, Django, unittest and tox, in the project's own environment.

use std::path::{Path, PathBuf};

use crate::base::error::InputError;
use crate::base::{files, shell};
use crate::discover::candidate::OriginRank;
use crate::discover::{Found, Search};
use crate::project::manifest::python::Environment;
use crate::project::manifest::{first_present, folders_up_to_repo, pytest, tox};
use crate::source::language::Language;

const MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "pytest.ini",
    "pytest.toml",
    "setup.cfg",
    "setup.py",
    "tox.ini",
    "tox.toml",
    "manage.py",
    "Pipfile",
    "requirements.txt",
    "requirements-dev.txt",
    "requirements-test.txt",
    "conftest.py",
];

/// Scripts that set up what a suite of `unittest` cases needs, such as Django's settings.
const OWN_RUNNERS: &[&str] = &["runtests.py", "run_tests.py"];

/// How many test files are read to see which framework they are written for.
const SAMPLE: usize = 20;

pub fn propose(search: &mut Search) -> Result<(), InputError> {
    let root = search.root;
    let Some(manifest) = first_present(root, MANIFESTS) else {
        return Ok(());
    };
    let mut declared = String::new();
    for path in MANIFESTS.iter().map(|name| root.join(name)) {
        let text = files::read_text(&path)?.unwrap_or_default();
        if path.extension().is_some_and(|ending| ending == "toml") {
            files::parse_toml::<toml::Table>(&path, &text)?;
        }
        // A linter's rule set of that name says nothing about the runner.
        declared.push_str(&text.replace("flake8-pytest", ""));
    }
    let tests: Vec<&Path> = search
        .inventory
        .under(root, Language::Python)
        .map(|file| file.path.as_path())
        .collect();
    let sources: Vec<String> = tests
        .iter()
        .take(SAMPLE)
        .filter_map(|path| files::read_text(path).ok().flatten())
        .collect();
    let is_configured = pytest::settings(root).is_some();
    // Projects further down have environments and settings of their own.
    let mut all = search.inventory.under(root, Language::Python);
    let is_nested = |project: &PathBuf| !root.starts_with(project);
    let only_holds_projects = all.all(|file| file.project.as_ref().is_some_and(is_nested));
    if only_holds_projects && !is_configured && !root.join("manage.py").is_file() {
        return Ok(());
    }
    let holds_tests = sources
        .iter()
        .any(|source| source.contains("def test") || source.contains("class Test"))
        || tests.len() > SAMPLE;
    let has_test_folder = is_configured
        && ["tests", "test"]
            .iter()
            .any(|folder| holds_python(&root.join(folder)));
    if !holds_tests && !has_test_folder {
        return Ok(());
    }

    // unittest would pass over a plain test function in silence.
    let needs_pytest = |source: &String| {
        source.contains("pytest") || source.contains("\ndef test") || source.starts_with("def test")
    };
    let uses_pytest =
        is_configured || declared.contains("pytest") || sources.iter().any(needs_pytest);
    let environment = Environment::of(root);
    let run = |command: &str| in_environment(&environment, root, command);
    let (command, file) = if root.join("manage.py").is_file()
        && !is_configured
        && !declared.contains("pytest-django")
    {
        (run("python manage.py test"), root.join("manage.py"))
    } else if let Some(script) = OWN_RUNNERS
        .iter()
        .find(|script| !uses_pytest && root.join(script).is_file())
    {
        (run(&format!("python {script}")), root.join(script))
    } else if let Some(command) = unittest_command(root, &tests)
        .filter(|_| !uses_pytest && sources.iter().any(|source| source.contains("TestCase")))
    {
        (run(&command), manifest)
    } else {
        (run("pytest"), manifest)
    };
    let own = Found::new(command, root, &file);
    // tox knows how a suite is run when neither the project's environment nor pytest's settings say.
    let has_tox = tox::has_settings(root) && tox::has_plain_environment(root);
    let tox = has_tox.then(|| {
        Found::new(
            format!("tox -e {}", tox::environment(root)),
            root,
            &tox::own_file(root).unwrap_or(file),
        )
    });
    let prefers_tox = matches!(environment, Environment::Active) && !uses_pytest;
    let ordered = if prefers_tox {
        [tox, Some(own)]
    } else {
        [Some(own), tox]
    };
    let standings = [OriginRank::Convention, OriginRank::Reserve];
    ordered
        .into_iter()
        .flatten()
        .zip(standings)
        .try_for_each(|(found, standing)| search.propose(found, standing))
}

/// A project with no environment of its own uses that of a folder above it.
fn in_environment(own: &Environment, dir: &Path, command: &str) -> String {
    let shared = folders_up_to_repo(dir).skip(1).find_map(|above| {
        let settings = files::text_or_empty(&above.join("pyproject.toml"));
        if settings.contains("[tool.uv.workspace]") && above.join("uv.lock").exists() {
            return Some(Environment::of(above).run(command));
        }
        let is_there = |folder: &&str| above.join(folder).join("bin/python").exists();
        let folder = [".venv", "venv"].into_iter().find(is_there)?;
        let way = files::relative(above, dir);
        let command = Environment::Virtual(folder).run(command);
        Some(format!("{}/{command}", way.display()))
    });
    (shared.filter(|_| matches!(own, Environment::Active))).unwrap_or_else(|| own.run(command))
}

fn holds_python(dir: &Path) -> bool {
    let mut entries = dir.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| {
        entry.file_name() != "__init__.py" && Language::of(&entry.path()) == Some(Language::Python)
    })
}

/// The `unittest` call that finds all of `tests`; it descends only into packages.
fn unittest_command(root: &Path, tests: &[&Path]) -> Option<String> {
    let start_of = |test: &&Path| -> Option<PathBuf> {
        let is_named_for_it = test.file_name()?.to_string_lossy().starts_with("test");
        let start = test
            .ancestors()
            .skip(1)
            .find(|dir| *dir == root || !dir.join("__init__.py").exists())?;
        is_named_for_it.then(|| files::relative(start, root))
    };
    let start = start_of(tests.first()?).filter(|first| {
        tests
            .iter()
            .all(|test| start_of(test).as_ref() == Some(first))
    })?;
    let option = if start == Path::new(".") {
        String::new()
    } else {
        format!(" -s {}", shell::quote(&start.to_string_lossy()))
    };
    Some(format!("python -m unittest discover{option}"))
}
