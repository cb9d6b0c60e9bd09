//! The `[[waiver]]` tables of `regress.toml`.

use std::path::PathBuf;

use itertools::Itertools;

use super::setting::{Setting, TableKeys};
use crate::base::error::InputError;
use crate::model::issue::IssueKind;

/// It lets the findings of one kind in one file through.
#[derive(Debug, Clone)]
pub struct Waiver {
    pub kind: IssueKind,
    /// Relative to the repo's root.
    pub file: PathBuf,
    /// On one line.
    pub reason: String,
    /// Where its table starts.
    pub line: usize,
}

const KEYS: TableKeys = &[
    ("kind", r#""test-deleted""#),
    ("file", r#""test/coupons.test.js""#),
    ("reason", r#""Coupons were removed.""#),
];

impl Waiver {
    pub(super) fn all(tables: &Setting) -> Result<Vec<Self>, InputError> {
        let tables = tables.as_list().ok_or_else(|| {
            let next_step = "Start each waiver with a line `[[waiver]]`.";
            tables.error("`waiver` must be a list of tables", next_step)
        })?;
        tables.iter().map(Self::read).collect()
    }

    fn read(setting: &Setting) -> Result<Self, InputError> {
        let table = setting.table(KEYS)?;
        let missing = |key: &str, content: &str| {
            let cause = format!("this `[[waiver]]` has no `{key}`");
            setting.error(cause, format!("Add `{key}`, with {content}."))
        };
        let kind = table.get("kind", |it| {
            it.parsed(&it.text()?, IssueKind::parse_waivable)
        })?;
        let file = table.get("file", one_file)?;
        let reason =
            (table.get("reason", Setting::text)?).map(|it| it.split_whitespace().join(" "));
        Ok(Self {
            kind: kind.ok_or_else(|| missing("kind", "the kind of the finding"))?,
            file: file.ok_or_else(|| missing("file", "the file that the finding is in"))?,
            reason: reason.ok_or_else(|| missing("reason", "why the change is sound"))?,
            line: setting.line(),
        })
    }
}

fn one_file(setting: &Setting) -> Result<PathBuf, InputError> {
    let (typed, path) = (setting.text()?, setting.path()?);
    let is_outside = path.is_absolute() || path.starts_with("..");
    if is_outside || path.file_name().is_none() || typed.contains('*') || typed.ends_with('/') {
        return Err(setting.error(
            format!("`{typed}` is not one file of this repo"),
            "Give the path that the finding shows, and write a waiver for each file.",
        ));
    }
    Ok(path)
}
