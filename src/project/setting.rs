//! TOML values that know their key and line. Serde cannot ignore the letter case of keys.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use toml::Spanned;
use toml::de::DeValue;

use crate::base::error::InputError;
use crate::base::{files, text};

type Result<T, E = InputError> = std::result::Result<T, E>;

/// The keys that a table takes, each with a value for messages to show.
pub type TableKeys = &'static [(&'static str, &'static str)];

/// A table whose keys are all known, and given once.
pub struct SettingsTable<'a>(Vec<(&'static str, Setting<'a>)>);

impl<'a> SettingsTable<'a> {
    /// The value of `key`, if it is given.
    pub fn get<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Setting<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let found = self.0.iter().find(|(name, _)| *name == key);
        found.map(|(_, setting)| read(setting)).transpose()
    }

    pub fn get_or_default<T: Default>(
        &self,
        key: &str,
        read: impl FnOnce(&Setting<'a>) -> Result<T>,
    ) -> Result<T> {
        Ok(self.get(key, read)?.unwrap_or_default())
    }
}

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    file: &'a Path,
    source: &'a str,
    pub key: &'a str,
    example: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Setting<'a> {
    /// The whole of `source`, the content of `file`, which has been parsed into `value`.
    pub fn top(file: &'a Path, source: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self {
            file,
            source,
            key: "",
            example: "",
            value,
        }
    }

    /// Reads a table with these keys.
    pub fn table(&self, keys: TableKeys) -> Result<SettingsTable<'a>> {
        let mut found = Vec::new();
        for setting in self.entries()? {
            let known = keys
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(setting.key));
            let &(name, example) = known.ok_or_else(|| self.unknown(&setting, keys))?;
            if found.iter().any(|(earlier, _)| *earlier == name) {
                return Err(setting.error(format!("`{name}` is given twice"), "Keep one of them."));
            }
            found.push((name, Self { example, ..setting }));
        }
        Ok(SettingsTable(found))
    }

    fn unknown(&self, setting: &Setting, keys: TableKeys) -> InputError {
        let names = || keys.iter().map(|(name, _)| *name);
        let typed = setting.key.to_lowercase();
        let meant = text::closest(&typed, names())
            .or_else(|| names().find(|name| typed.contains(name)))
            .or_else(|| names().find(|name| text::abbreviates(&typed, name)));
        let known = names().join("`, `");
        let next_step = match (meant, self.key) {
            (Some(name), _) => format!("Did you mean `{name}`?"),
            (None, "") => format!("The keys are `{known}`."),
            (None, table) => format!(
                "`[{table}]` takes only `{known}`; the file's other keys go above its first table."
            ),
        };
        setting.error(format!("unknown key `{}`", setting.key), next_step)
    }

    /// A table's settings, in the order of the file.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let Some(table) = self.value.get_ref().as_table() else {
            let cause = format!("`{}` must be a table", self.key);
            return Err(self.error(cause, format!("Start it with a line `[{}]`.", self.key)));
        };
        let by_place = table.iter().sorted_by_key(|(_, value)| value.span().start);
        let entries = by_place.map(|(key, value)| (key.get_ref().trim(), value));
        Ok(Vec::from_iter(entries.map(|(key, value)| Self {
            key,
            value,
            ..*self
        })))
    }

    /// The entries of a list; `None` for any other value.
    pub fn as_list(&self) -> Option<Vec<Self>> {
        let list = self.value.get_ref().as_array()?;
        Some(list.iter().map(|value| Self { value, ..*self }).collect())
    }

    /// The entries of a list that is not empty.
    pub fn list(&self) -> Result<Vec<Self>> {
        match self.as_list() {
            None => Err(self.unfit("must be a list")),
            Some(list) if list.is_empty() => Err(self.unfit("is empty")),
            Some(list) => Ok(list),
        }
    }

    /// A string as it is, or a number, boolean or date as it was typed.
    pub fn scalar(&self) -> Result<String> {
        let text = match self.value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Array(_) | DeValue::Table(_) => {
                return Err(self.unfit("must be a single value"));
            }
            DeValue::Integer(number) if number.radix() == 10 => number.as_str().to_owned(),
            _ => self.source.get(self.value.span()).unwrap_or("").to_owned(),
        };
        if text.contains('\0') {
            return Err(self.unfit("holds a NUL character"));
        }
        Ok(text)
    }

    /// A string that is not blank, with ordinary spaces in it and none around it.
    pub fn text(&self) -> Result<String> {
        if !self.value.get_ref().is_str() {
            return Err(self.unfit("must be text in quotes"));
        }
        match text::plain_spaces(&self.scalar()?).trim() {
            "" => Err(self.unfit("is empty")),
            text => Ok(text.to_owned()),
        }
    }

    pub fn path(&self) -> Result<PathBuf> {
        Ok(files::typed_path(&self.text()?))
    }

    /// What `parse` makes of `text`, which is its value.
    pub fn parsed<T>(&self, text: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        parse(text)
            .map_err(|cause| self.error(format!("`{}`: {cause}", self.key), "Correct the value."))
    }

    fn unfit(&self, problem: &str) -> InputError {
        let Self { key, example, .. } = self;
        let next_step = format!("Write it like `{key} = {example}`.");
        self.error(format!("`{key}` {problem}"), next_step)
    }

    pub fn error(&self, cause: impl Into<String>, next_step: impl Into<String>) -> InputError {
        InputError::new(self.file, cause, next_step).at_line(self.line())
    }

    pub fn line(&self) -> usize {
        files::line_of(self.source, self.value.span().start)
    }
}
