//! Python's conventions: pytest, Django, unittest and tox, in the project's own environment.

use std::path::{Path, PathBuf};

use crate::discover::candidate::Standing;
use crate::discover::{Found, Search};
use crate::error::InputError;
use crate::manifest::first_present;
use crate::runner::{Language, pytest};
use crate::{files, shell};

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

/// How a project's Python tools are started.
pub enum Environment {
    /// Through a manager: `uv run`.
    Managed(&'static str),
    /// From a virtual environment in this folder.
    Virtual(&'static str),
    Active,
}

impl Environment {
    pub fn of(dir: &Path) -> Self {
        let has = |name: &str| dir.join(name).exists();
        let pyproject = text_of(&dir.join("pyproject.toml"));
        if has("uv.lock") {
            Self::Managed("uv run")
        } else if has("poetry.lock") {
            Self::Managed("poetry run")
        } else if has("pdm.lock") {
            Self::Managed("pdm run")
        } else if let Some(folder) = [".venv", "venv"]
            .into_iter()
            .find(|folder| has(&format!("{folder}/bin/python")))
        {
            Self::Virtual(folder)
        } else if pyproject.contains("[tool.poetry") {
            Self::Managed("poetry run")
        } else if has("Pipfile.lock") {
            Self::Managed("pipenv run")
        } else {
            Self::Active
        }
    }

    /// `command`, which starts with `python` or the name of a tool, in this environment.
    pub fn run(&self, command: &str) -> String {
        let arguments = command
            .strip_prefix("python ")
            .or(command.strip_prefix("python3 "));
        let arguments = arguments.map_or_else(|| format!("-m {command}"), str::to_owned);
        match self {
            Self::Managed(manager) => format!("{manager} {command}"),
            Self::Virtual(folder) => format!("{folder}/bin/python {arguments}"),
            Self::Active => format!("python3 {arguments}"),
        }
    }
}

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
    let (command, file) = if root.join("manage.py").is_file()
        && !is_configured
        && !declared.contains("pytest-django")
    {
        (
            environment.run("python manage.py test"),
            root.join("manage.py"),
        )
    } else if let Some(script) = OWN_RUNNERS
        .iter()
        .find(|script| !uses_pytest && root.join(script).is_file())
    {
        (
            environment.run(&format!("python {script}")),
            root.join(script),
        )
    } else if let Some(command) = unittest_command(root, &tests)
        .filter(|_| !uses_pytest && sources.iter().any(|source| source.contains("TestCase")))
    {
        (environment.run(&command), manifest)
    } else {
        (environment.run("pytest"), manifest)
    };
    let own = Found::new(command, root, &file);
    // tox knows how a suite is run when neither the project's environment nor pytest's settings say.
    let has_tox = has_tox_settings(root) && tox_has_plain_environment(root);
    let tox = has_tox.then(|| {
        Found::new(
            format!("tox -e {}", tox_environment(root)),
            root,
            &first_present(root, &["tox.ini", "tox.toml"]).unwrap_or(file),
        )
    });
    let prefers_tox = matches!(environment, Environment::Active) && !uses_pytest;
    let ordered = if prefers_tox {
        [tox, Some(own)]
    } else {
        [Some(own), tox]
    };
    let standings = [Standing::Convention, Standing::Reserve];
    ordered
        .into_iter()
        .flatten()
        .zip(standings)
        .try_for_each(|(found, standing)| search.propose(found, standing))
}

fn text_of(file: &Path) -> String {
    files::text_or_empty(file)
}

pub fn has_tox_settings(dir: &Path) -> bool {
    dir.join("tox.toml").exists()
        || ["tox.ini", "setup.cfg", "pyproject.toml"]
            .iter()
            .any(|name| {
                let text = text_of(&dir.join(name));
                text.contains("[testenv") || text.contains("[tool.tox")
            })
}

/// False where `tox.ini` gives commands only to named environments, so that `tox -e py` passes without running any.
pub fn tox_has_plain_environment(dir: &Path) -> bool {
    let settings = text_of(&dir.join("tox.ini"));
    let Some((_, base)) = settings.split_once("[testenv]") else {
        return !settings.contains("[testenv:");
    };
    let mut lines = (base.lines())
        .take_while(|line| !line.starts_with('['))
        .skip_while(|line| line.split('=').next().map(str::trim_end) != Some("commands"));
    let first = lines.next().and_then(|line| Some(line.split_once('=')?.1));
    let further = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    (first.into_iter().chain(further))
        .filter_map(|command| command.split_whitespace().next())
        .any(|word| !word.starts_with('#') && (!word.ends_with(':') || word.starts_with('!')))
}

/// The current Python, with the first factor that picks a dependency group: without one, no framework is installed.
pub fn tox_environment(dir: &Path) -> String {
    let settings = text_of(&dir.join("tox.ini"));
    let is_versioned = |factor: &&str| {
        shell::is_name(factor)
            && !factor.starts_with("py")
            && factor.ends_with(|c: char| c.is_ascii_digit())
    };
    (settings.lines())
        .skip_while(|line| !line.starts_with("dependency_groups"))
        .skip(1)
        .take_while(|line| line.starts_with(char::is_whitespace))
        .filter_map(|line| Some(line.trim().split_once(':')?.0))
        .find(is_versioned)
        .map_or("py".to_owned(), |factor| format!("py-{factor}"))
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
