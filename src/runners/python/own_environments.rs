//! The environment of Hatch, or the session of nox, in which a project runs its everyday tests.

use std::path::Path;

use serde_json::Value;

use super::nox::sessions::NoxSession;
use crate::base::error::InputError;
use crate::base::words::{lists, mentions};
use crate::base::{files, shell};
use crate::project::manifest::python::requires;
use crate::project::manifest::{read_toml, yaml};
use crate::runners::Convention;
use crate::source::outline::{Grammar, Outline};

/// The usual names for it, the likeliest first.
const NAMES: [&str; 7] = [
    "default",
    "test",
    "tests",
    "unit",
    "unit_tests",
    "pytest",
    "dev",
];

/// Such a session tries other versions of the dependencies, or needs more than the repo.
const SPECIAL: &str = "prerelease pre nightly upstream minimum minimal min oldest integration system e2e docs doctest examples";

pub fn convention(root: &Path) -> Result<Option<Convention>, InputError> {
    Ok(hatch(root)?.or_else(|| nox(root)))
}

fn place(name: &str) -> usize {
    (NAMES.iter().position(|usual| *usual == name)).unwrap_or(NAMES.len())
}

fn hatch(root: &Path) -> Result<Option<Convention>, InputError> {
    let mut file = root.join("hatch.toml");
    let mut all = read_toml(&file)?["envs"].clone();
    if all.is_null() {
        file = root.join("pyproject.toml");
        all = read_toml(&file)?["tool"]["hatch"]["envs"].clone();
    }
    let mut environments: Vec<(&String, &Value)> = yaml::entries(&all).collect();
    environments.retain(|(name, _)| !mentions(name, SPECIAL));
    environments.sort_by_key(|(name, _)| place(name));
    let run = |environment: &str, command: &str| match environment {
        "default" => format!("hatch run {command}"),
        _ => format!(
            "hatch run {}",
            shell::quote(&format!("{environment}:{command}"))
        ),
    };
    let by_script = environments.iter().find_map(|(name, settings)| {
        let is_for_tests = lists("test tests", name);
        let scripts = ["test", "tests", "run", "unit"].into_iter();
        let mut scripts = scripts.filter(|script| is_for_tests || script.starts_with("test"));
        let script = scripts.find(|script| settings["scripts"].get(script).is_some())?;
        Some(run(name, script))
    });
    let built_in = || all.get("hatch-test").map(|_| "hatch test".to_owned());
    let by_dependency = || {
        let has_pytest = |settings: &Value| {
            let mut keys = ["dependencies", "extra-dependencies"].into_iter();
            keys.any(|key| requires(&settings[key], "pytest"))
        };
        let (name, _) = environments.iter().find(|(_, it)| has_pytest(it))?;
        Some(run(name, "pytest"))
    };
    let command = by_script.or_else(built_in).or_else(by_dependency);
    Ok(command.map(|command| Convention::usual(command, &file)))
}

fn nox(root: &Path) -> Option<Convention> {
    let file = root.join("noxfile.py");
    let text = files::text_or_empty(&file);
    let name = everyday_session(&text)?;
    Some(Convention::usual(
        format!("nox -s {}", shell::quote(&name)),
        &file,
    ))
}

fn everyday_session(noxfile: &str) -> Option<String> {
    let outline = Outline::parse(Grammar::Python, noxfile);
    let is_everyday = |NoxSession { name, body, .. }: &NoxSession| {
        mentions(name, "test tests unit pytest")
            && !mentions(name, SPECIAL)
            && !body.descendants().any(|node| node.value() == "--pre")
    };
    let sessions = NoxSession::all(&outline).into_iter().filter(is_everyday);
    sessions.map(|it| it.name).min_by_key(|name| place(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_is_known_by_its_function_or_its_given_name() {
        let noxfile = "import nox\n@nox.session\ndef test_next(s):\n  s.install(\"--pre\", \"a\")\n\
            @nox.session(name=\"unit-tests\")\n@nox.parametrize(\"a\", [1])\ndef check(s):\n  s.run(\"pytest\")\n";
        assert_eq!(everyday_session(noxfile).as_deref(), Some("unit-tests"));
    }
}
