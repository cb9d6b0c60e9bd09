//! `regress.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::check::DeclaredCheck;
use super::path_globs::PathGlobs;
use super::service::{Service, ServiceNames};
use super::setting::{Setting, TableKeys};
use super::waiver::Waiver;
use crate::base::error::InputError;
use crate::base::files;
use crate::base::glob::ReportGlob;
use crate::base::text::plain_spaces;
use crate::model::issue::IssueKind;

pub const FILE_NAME: &str = "regress.toml";

#[derive(Debug, Clone, Default)]
pub struct Config {
    pub command: Option<String>,
    /// Relative to the file.
    pub dir: Option<PathBuf>,
    /// Runs just the files that take the place of `{files}`.
    pub scoped_command: Option<String>,
    /// Prepares a checkout of the base.
    pub setup: Option<String>,
    /// Zero means no limit.
    pub timeout: Option<Duration>,
    pub env: BTreeMap<String, String>,
    pub reports: Vec<ReportGlob>,
    /// The kinds of finding that are only warnings.
    pub allow: BTreeSet<IssueKind>,
    /// `results = false`: no runner is asked for its results.
    pub without_hooks: bool,
    /// The files whose change selects no test, in place of the default ones.
    pub ignore_changes: Option<PathGlobs>,
    /// What the suite needs, of `defined_services`.
    pub services: ServiceNames,
    pub defined_services: Vec<Service>,
    pub checks: Vec<DeclaredCheck>,
    pub waivers: Vec<Waiver>,
    /// The members of `[workspace]`, relative to the file. Empty where the table has no `repos`.
    pub workspace_repos: Option<Vec<PathBuf>>,
}

const KEYS: TableKeys = &[
    ("command", r#""npm test""#),
    ("dir", r#""backend""#),
    ("timeout", r#""10m""#),
    ("scoped_command", r#""./run-tests.sh {files}""#),
    ("setup", r#""npm ci""#),
    ("env", r#""value""#),
    ("reports", r#"["build/reports/*.xml"]"#),
    ("allow", r#"["cached"]"#),
    ("results", "false"),
    ("ignore_changes", r#"["*.md", "docs/"]"#),
    ("services", r#"["web"]"#),
    ("service", ""),
    ("check", ""),
    ("waiver", ""),
    ("workspace", ""),
];

impl Config {
    /// Reads the file in `root`; the defaults if there is none.
    pub fn load(root: &Path) -> Result<Self, InputError> {
        let file = root.join(FILE_NAME);
        match files::read_text_strictly(&file)? {
            Some(text) => Self::parse(&file, &text),
            None => Ok(Self::default()),
        }
    }

    pub fn parse(file: &Path, text: &str) -> Result<Self, InputError> {
        // TOML allows only ASCII spaces outside strings. A file that is valid as it stands keeps its values exactly.
        let mut config = Self::parse_exactly(file, text)
            .or_else(|_| Self::parse_exactly(file, &plain_spaces(text)))?;
        for service in &mut config.defined_services {
            service.dir = file.parent().unwrap_or(file).to_owned();
            service.env.clone_from(&config.env);
        }
        config.services.verify(file, &config.defined_services)?;
        for check in &config.checks {
            check.services.verify(file, &config.defined_services)?;
        }
        Ok(config)
    }

    fn parse_exactly(file: &Path, text: &str) -> Result<Self, InputError> {
        let top = DeTable::parse(text).map_err(|error| files::toml_error(file, text, &error))?;
        let top = Spanned::new(top.span(), DeValue::Table(top.into_inner()));
        let table = Setting::top(file, text, &top).table(KEYS)?;
        let kinds = |setting: &Setting| one_or_more(setting, IssueKind::parse_allowable);
        Ok(Self {
            command: table.get("command", Setting::text)?,
            dir: table.get("dir", Setting::path)?,
            timeout: table.get("timeout", duration)?,
            scoped_command: table.get("scoped_command", scoped_command)?,
            setup: table.get("setup", Setting::text)?,
            env: table.get_or_default("env", variables)?,
            reports: table.get_or_default("reports", |it| one_or_more(it, str::parse))?,
            allow: table.get_or_default("allow", kinds)?,
            without_hooks: table.get("results", switch)? == Some(false),
            ignore_changes: table.get("ignore_changes", |it| {
                one_or_more(it, str::parse).map(PathGlobs)
            })?,
            services: table.get_or_default("services", ServiceNames::read)?,
            defined_services: table.get_or_default("service", Service::read_all)?,
            checks: table.get_or_default("check", DeclaredCheck::all)?,
            waivers: table.get_or_default("waiver", Waiver::all)?,
            workspace_repos: table.get("workspace", workspace_repos)?,
        })
    }
}

fn scoped_command(setting: &Setting) -> Result<String, InputError> {
    // It would run every test, and be reported as scoped.
    let command = Some(setting.text()?).filter(|command| command.contains("{files}"));
    let next_step = "Put `{files}` where the test files go.";
    command.ok_or_else(|| setting.error("`scoped_command` has no `{files}`", next_step))
}

fn switch(setting: &Setting) -> Result<bool, InputError> {
    let cause = format!("`{}` is neither `true` nor `false`", setting.key);
    (setting.scalar()?.to_lowercase().parse())
        .map_err(|_| setting.error(cause, "Correct the value."))
}

fn workspace_repos(workspace: &Setting) -> Result<Vec<PathBuf>, InputError> {
    let relative = |entry: &Setting| match entry.path()? {
        path if path.is_absolute() => {
            let cause = format!("`{}` is not a relative path", path.display());
            Err(entry.error(cause, "Give the way from this file to the repo."))
        }
        path => Ok(path),
    };
    let table = workspace.table(&[("repos", r#"["shop", "billing"]"#)])?;
    table.get_or_default("repos", |repos| {
        repos.list()?.iter().map(relative).collect()
    })
}

pub(super) fn duration(setting: &Setting) -> Result<Duration, InputError> {
    setting.parsed(&setting.scalar()?, parse_duration)
}

/// A list of values, or just one.
fn one_or_more<T, C: FromIterator<T>>(
    setting: &Setting,
    parse: fn(&str) -> Result<T, String>,
) -> Result<C, InputError> {
    let entries = setting.as_list().unwrap_or_else(|| vec![*setting]);
    entries
        .iter()
        .map(|it| it.parsed(&it.text()?, parse))
        .collect()
}

fn variables(table: &Setting) -> Result<BTreeMap<String, String>, InputError> {
    let mut variables = BTreeMap::new();
    for setting in table.entries()? {
        let name = setting.key;
        if name.is_empty() || name.contains(['=', '\0']) {
            let cause = format!("{name:?} is not a variable name");
            return Err(setting.error(cause, r#"Write each as `NAME = "value"`."#));
        }
        // TOML puts every key after `[env]` into it, so the suite would quietly lose this setting.
        if KEYS.iter().any(|(key, _)| *key == name) {
            return Err(setting.error(
                format!("`{name}` stands below `[env]`, which makes it a variable"),
                "Move the line above `[env]`.",
            ));
        }
        variables.insert(name.to_owned(), setting.scalar()?);
    }
    Ok(variables)
}

/// Reads a time limit as `--timeout` and `timeout` take it: `90s`, `1h 30m`, a number of seconds, or `0`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    // Far enough away to mean "never", near enough to add to a clock.
    const LONGEST: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);
    // In lower case, because humantime would take `10M` for ten months.
    let mut spelled = text.split_whitespace().join(" ").to_lowercase();
    if spelled.chars().all(|c| c.is_ascii_digit() || c == '.') {
        spelled.push('s');
    }
    humantime::parse_duration(&spelled)
        .map(|duration| duration.min(LONGEST))
        .map_err(|_| format!("`{text}` is not a duration such as 90s, 10m, 1h30m, or 0 for none"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_write_them() {
        for (text, milliseconds) in [
            ("0", 0),
            ("90", 90_000),
            ("0.5", 500),
            ("250ms", 250),
            (" 90 S ", 90_000),
            ("10M", 600_000),
            ("1.5m", 90_000),
            ("2\u{a0}minutes", 120_000),
            ("1h 30m", 5_400_000),
            ("1h30m", 5_400_000),
        ] {
            let expected = Duration::from_millis(milliseconds);
            assert_eq!(parse_duration(text), Ok(expected), "{text}");
        }
        for text in ["", "soon", "-5", "-5s", "1h 30", "1,5m", "1:30", "inf"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
