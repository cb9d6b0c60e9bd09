//! pytest.

use std::path::Path;

use super::{Profile, Runner};
use crate::files;
use crate::runner::arguments::Arguments;
use crate::runner::{Call, Language, Selection};

#[derive(Debug)]
pub struct Pytest;

const PROFILE: Profile = Profile {
    valued: "-k -m -c -p -o -W -n -r --numprocesses --dist --tb --maxfail --durations --ignore --ignore-glob --deselect --rootdir --basetemp \
        --junitxml --junit-xml --cov --cov-report --cov-config --cov-fail-under --timeout --import-mode --color --capture --log-level \
        --ds --reruns --doctest-glob --override-ini --config-file",
    filters: "-k -m --ignore --ignore-glob --deselect --lf --last-failed",
    variants: "-c --config-file",
    extras: "--doctest-modules --doctest-glob",
    watch: "-f --looponfail",
    update: "--snapshot-update --force-regen --regen-all --inline-snapshot",
    idle: "--co --collect-only --fixtures --markers --benchmark-only --codspeed",
    summaries: &["{} passed", "no tests ran", " skipped in "],
    ..Profile::new(Language::Python, &["pytest", "py.test"])
};

impl Runner for Pytest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        let mut selection = PROFILE.selection_by_options(call, arguments);
        if selection.paths.is_empty() {
            let configured = settings(&call.scope.dir)
                .and_then(|settings| settings.into_iter().find(|(key, _)| key == "testpaths"));
            selection.paths.extend(
                configured
                    .iter()
                    .flat_map(|(_, paths)| paths.split_whitespace())
                    .map(|path| call.scope.path(path)),
            );
        }
        selection
    }
}

/// pytest's settings in `dir`, lists joined by spaces; `None` if no file there configures it.
pub fn settings(dir: &Path) -> Option<Vec<(String, String)>> {
    let read = |name: &str| files::read_text(&dir.join(name)).ok().flatten();
    let from_toml = |name: &str, path: &[&str]| {
        let document = toml::Value::Table(read(name)?.parse().ok()?);
        let table = path
            .iter()
            .try_fold(&document, |value, key| value.get(key))?;
        let text = |value: &toml::Value| match value.as_array() {
            Some(items) => items
                .iter()
                .filter_map(toml::Value::as_str)
                .collect::<Vec<_>>()
                .join(" "),
            None => value.as_str().unwrap_or_default().to_owned(),
        };
        let table = table.get("ini_options").unwrap_or(table).as_table()?;
        Some(
            table
                .iter()
                .map(|(key, value)| (key.clone(), text(value)))
                .collect(),
        )
    };
    from_toml("pytest.toml", &["pytest"])
        .or_else(|| {
            read("pytest.ini").map(|text| ini_section(&text, "[pytest]").unwrap_or_default())
        })
        .or_else(|| from_toml("pyproject.toml", &["tool", "pytest"]))
        .or_else(|| ini_section(&read("tox.ini")?, "[pytest]"))
        .or_else(|| ini_section(&read("setup.cfg")?, "[tool:pytest]"))
}

fn ini_section(text: &str, header: &str) -> Option<Vec<(String, String)>> {
    let mut lines = text.lines().skip_while(|line| line.trim_end() != header);
    lines.next()?;
    let mut entries: Vec<(String, String)> = Vec::new();
    for line in lines
        .take_while(|line| !line.starts_with('['))
        .filter(|line| !line.trim_start().starts_with(['#', ';']))
    {
        match (entries.last_mut(), line.split_once('=')) {
            (Some((_, value)), _) if line.starts_with([' ', '\t']) => {
                value.extend([" ", line.trim()])
            }
            (_, Some((key, value))) => {
                entries.push((key.trim().to_owned(), value.trim().to_owned()))
            }
            _ => {}
        }
    }
    Some(entries)
}
