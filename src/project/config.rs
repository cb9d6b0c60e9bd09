//! `regress.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::check::DeclaredCheck;
use super::path_globs::PathGlobs;
use super::service::{Service, ServiceNames};
use super::setting::{Setting, TableKey};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::glob::ReportGlob;
use crate::base::text::plain_spaces;
use crate::model::issue::IssueKind;

pub const FILE_NAME: &str = "regress.toml";

#[derive(Debug, Clone, Default, PartialEq)]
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
    /// The members of `[workspace]`, relative to the file. Empty where the table has no `repos`.
    pub workspace_repos: Option<Vec<PathBuf>>,
}

const KEYS: &[TableKey<Config>] = &[
    ("command", |config, setting| {
        config.command = Some(setting.text(r#""npm test""#)?);
        Ok(())
    }),
    ("dir", |config, setting| {
        config.dir = Some(setting.path(r#""backend""#)?);
        Ok(())
    }),
    ("timeout", |config, setting| {
        config.timeout = Some(duration(setting)?);
        Ok(())
    }),
    ("scoped_command", |config, setting| {
        let command = setting.text(r#""./run-tests.sh {files}""#)?;
        // It would run every test, and be reported as scoped.
        if !command.contains("{files}") {
            let cause = "`scoped_command` has no `{files}`".to_owned();
            return Err(setting.error(cause, "Put `{files}` where the test files go."));
        }
        config.scoped_command = Some(command);
        Ok(())
    }),
    ("setup", |config, setting| {
        config.setup = Some(setting.text(r#""npm ci""#)?);
        Ok(())
    }),
    ("env", |config, setting| {
        config.env = variables(setting)?;
        Ok(())
    }),
    ("reports", |config, setting| {
        config.reports = one_or_more(setting, r#"["build/reports/*.xml"]"#, str::parse)?;
        Ok(())
    }),
    ("allow", |config, setting| {
        let kinds = one_or_more(setting, r#"["cached"]"#, IssueKind::parse_allowable)?;
        config.allow = kinds.into_iter().collect();
        Ok(())
    }),
    ("results", |config, setting| {
        let value = setting.scalar("false")?.to_lowercase().parse::<bool>();
        let cause = "`results` is neither `true` nor `false`";
        config.without_hooks = !value.map_err(|_| setting.error(cause, "Correct the value."))?;
        Ok(())
    }),
    ("ignore_changes", |config, setting| {
        let globs = one_or_more(setting, r#"["*.md", "docs/"]"#, str::parse)?;
        config.ignore_changes = Some(PathGlobs(globs));
        Ok(())
    }),
    ("services", |config, setting| {
        config.services = ServiceNames::read(setting)?;
        Ok(())
    }),
    ("service", |config, setting| {
        config.defined_services = Service::read_all(setting)?;
        Ok(())
    }),
    ("check", |config, setting| {
        config.checks = DeclaredCheck::all(setting)?;
        Ok(())
    }),
    ("workspace", |config, setting| {
        config.workspace_repos = Some(setting.read(WORKSPACE_KEYS)?);
        Ok(())
    }),
];

const WORKSPACE_KEYS: &[TableKey<Vec<PathBuf>>] = &[("repos", |repos, setting| {
    const EXAMPLE: &str = r#"["shop", "billing"]"#;
    for entry in setting.list(EXAMPLE)? {
        let path = entry.path(EXAMPLE)?;
        if path.is_absolute() {
            let cause = format!("`{}` is not a relative path", path.display());
            return Err(entry.error(cause, "Give the way from this file to the repo."));
        }
        repos.push(path);
    }
    Ok(())
})];

impl Config {
    /// Reads the file in `root`; the defaults if there is none.
    pub fn load(root: &Path) -> Result<Self, InputError> {
        let file = root.join(FILE_NAME);
        match files::read_text_strictly(&file)? {
            Some(text) => Self::parse(&file, &text),
            None => Ok(Self::default()),
        }
    }

    pub(super) fn parse(file: &Path, text: &str) -> Result<Self, InputError> {
        // TOML allows only ASCII spaces outside strings. A file that is valid as it stands keeps its values exactly.
        let mut config = Setting::read_file(file, text, KEYS)
            .or_else(|_| Setting::read_file(file, &plain_spaces(text), KEYS))?;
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
}

pub(super) fn duration(setting: &Setting) -> Result<Duration, InputError> {
    parse_duration(&setting.scalar(r#""10m""#)?).map_err(|cause| {
        let cause = format!("`{}`: {cause}", setting.key());
        setting.error(cause, "Correct the value.")
    })
}

/// A list of values, or just one.
fn one_or_more<T, E: Display>(
    setting: &Setting,
    example: &str,
    parse: impl Fn(&str) -> Result<T, E>,
) -> Result<Vec<T>, InputError> {
    let key = setting.key();
    let value = |entry: &Setting| {
        parse(&entry.text(example)?)
            .map_err(|cause| entry.error(format!("`{key}`: {cause}"), "Correct the value."))
    };
    match setting.list(example) {
        Ok(entries) => entries.iter().map(value).collect(),
        Err(_) if setting.is_empty_list() => Ok(Vec::new()),
        Err(_) => Ok(vec![value(setting)?]),
    }
}

fn variables(table: &Setting) -> Result<BTreeMap<String, String>, InputError> {
    let mut variables = BTreeMap::new();
    for setting in table.entries()? {
        let name = setting.key();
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
        variables.insert(name.to_owned(), setting.scalar(r#""value""#)?);
    }
    Ok(variables)
}

/// Reads a time limit as `--timeout` and `timeout` take it: `90s`, `1h 30m`, a number of seconds, or `0`.
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    // Far enough away to mean "never", near enough to add to a clock.
    const LONGEST: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);
    // In lower case, because humantime would take `10M` for ten months.
    let mut spelled = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase();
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
