//! The `[[check]]` tables of `regress.toml`.

use std::path::PathBuf;

use super::service::ServiceNames;
use super::setting::{Setting, TableKey};
use crate::base::error::InputError;
use crate::model::check_kind::CheckKind;

#[derive(Debug, Clone, PartialEq)]
pub struct DeclaredCheck {
    pub name: String,
    pub kind: CheckKind,
    pub command: String,
    /// Relative to the file.
    pub dir: PathBuf,
    pub services: ServiceNames,
}

#[derive(Default)]
struct CheckTable {
    name: Option<String>,
    kind: Option<CheckKind>,
    command: Option<String>,
    dir: PathBuf,
    services: ServiceNames,
}

const KINDS: &str = "Set `kind` to format, lint, typecheck, build, test or e2e.";

const KEYS: &[TableKey<CheckTable>] = &[
    ("name", |table, setting| {
        table.name = Some(setting.text(r#""lint""#)?);
        Ok(())
    }),
    ("kind", |table, setting| {
        let typed = setting.text(r#""lint""#)?;
        let plain = typed.to_lowercase().replace(['-', '_', ' '], "");
        let kind = CheckKind::ALL
            .into_iter()
            .find(|kind| kind.to_string() == plain);
        table.kind = Some(
            kind.ok_or_else(|| setting.error(format!("`{typed}` is no kind of check"), KINDS))?,
        );
        Ok(())
    }),
    ("command", |table, setting| {
        table.command = Some(setting.text(r#""npm run lint""#)?);
        Ok(())
    }),
    ("dir", |table, setting| {
        table.dir = setting.path(r#""web""#)?;
        Ok(())
    }),
    ("services", |table, setting| {
        table.services = ServiceNames::read(setting)?;
        Ok(())
    }),
];

impl DeclaredCheck {
    pub(super) fn all(tables: &Setting) -> Result<Vec<Self>, InputError> {
        let tables = tables.list("").map_err(|_| {
            tables.error(
                "`check` must be a list of tables",
                "Start each check with a line `[[check]]`.",
            )
        })?;
        tables.iter().map(Self::read).collect()
    }

    fn read(setting: &Setting) -> Result<Self, InputError> {
        let table = setting.read(KEYS)?;
        let command = (table.command)
            .ok_or_else(|| setting.error("this `[[check]]` has no `command`", "Add one."))?;
        let kind = (table
            .kind
            .or_else(|| CheckKind::of_name(table.name.as_ref()?)))
        .ok_or_else(|| setting.error("this `[[check]]` has no `kind`", KINDS))?;
        Ok(Self {
            name: table.name.unwrap_or_else(|| kind.to_string()),
            kind,
            command,
            dir: table.dir,
            services: table.services,
        })
    }
}
