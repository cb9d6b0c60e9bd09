//! The `[[check]]` tables of `regress.toml`.

use std::path::PathBuf;

use super::service::ServiceNames;
use super::setting::{Setting, TableKeys};
use crate::base::error::InputError;
use crate::model::check_kind::CheckKind;

#[derive(Debug, Clone)]
pub struct DeclaredCheck {
    pub name: String,
    pub kind: CheckKind,
    pub command: String,
    /// Relative to the file.
    pub dir: PathBuf,
    pub services: ServiceNames,
}

const KINDS: &str = "Set `kind` to format, lint, typecheck, build, test or e2e.";

const KEYS: TableKeys = &[
    ("name", r#""lint""#),
    ("kind", r#""lint""#),
    ("command", r#""npm run lint""#),
    ("dir", r#""web""#),
    ("services", r#"["web"]"#),
];

impl DeclaredCheck {
    pub(super) fn all(tables: &Setting) -> Result<Vec<Self>, InputError> {
        let next_step = "Start each check with a line `[[check]]`.";
        let no_tables = |_| tables.error("`check` must be a list of tables", next_step);
        tables
            .list()
            .map_err(no_tables)?
            .iter()
            .map(Self::read)
            .collect()
    }

    fn read(setting: &Setting) -> Result<Self, InputError> {
        let table = setting.table(KEYS)?;
        let name = table.get("name", Setting::text)?;
        let kind = (table.get("kind", kind)?).or_else(|| CheckKind::of_name(name.as_ref()?));
        let command = (table.get("command", Setting::text)?)
            .ok_or_else(|| setting.error("this `[[check]]` has no `command`", "Add one."))?;
        let kind = kind.ok_or_else(|| setting.error("this `[[check]]` has no `kind`", KINDS))?;
        Ok(Self {
            name: name.unwrap_or_else(|| kind.to_string()),
            kind,
            command,
            dir: table.get_or_default("dir", Setting::path)?,
            services: table.get_or_default("services", ServiceNames::read)?,
        })
    }
}

fn kind(setting: &Setting) -> Result<CheckKind, InputError> {
    let typed = setting.text()?;
    let plain = typed.to_lowercase().replace(['-', '_', ' '], "");
    let kind = (CheckKind::ALL.into_iter()).find(|kind| kind.to_string() == plain);
    kind.ok_or_else(|| setting.error(format!("`{typed}` is no kind of check"), KINDS))
}
