//! TOML values that know their key and line. Serde cannot ignore the letter case of keys.

use std::path::{Path, PathBuf};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::error::InputError;
use crate::base::{files, text};

/// A key of a table, and how its value is stored in a `T`.
pub type TableKey<T> = (&'static str, fn(&mut T, &Setting) -> Result<(), InputError>);

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    file: &'a Path,
    source: &'a str,
    key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Setting<'a> {
    /// Reads `source`, the content of `file`, as a table with these keys.
    pub fn read_file<T: Default>(
        file: &Path,
        source: &str,
        keys: &[TableKey<T>],
    ) -> Result<T, InputError> {
        let table =
            DeTable::parse(source).map_err(|error| files::toml_error(file, source, &error))?;
        let value = &Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        let key = "";
        Setting {
            file,
            source,
            key,
            value,
        }
        .read(keys)
    }

    /// Reads a table with these keys.
    pub fn read<T: Default>(&self, keys: &[TableKey<T>]) -> Result<T, InputError> {
        let mut result = T::default();
        let mut seen = Vec::new();
        for setting in self.entries()? {
            let (name, store) = keys
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(setting.key))
                .ok_or_else(|| self.unknown(&setting, keys))?;
            if seen.contains(&name) {
                return Err(setting.error(format!("`{name}` is given twice"), "Keep one of them."));
            }
            seen.push(name);
            store(&mut result, &setting)?;
        }
        Ok(result)
    }

    fn unknown<T>(&self, setting: &Setting, keys: &[TableKey<T>]) -> InputError {
        let names = || keys.iter().map(|(name, _)| *name);
        let typed = setting.key.to_lowercase();
        let meant = text::closest(&typed, names())
            .or_else(|| names().find(|name| typed.contains(name)))
            .or_else(|| names().find(|name| text::abbreviates(&typed, name)));
        let known = names().collect::<Vec<_>>().join("`, `");
        let next_step = match (meant, self.key) {
            (Some(name), _) => format!("Did you mean `{name}`?"),
            (None, "") => format!("The keys are `{known}`."),
            (None, table) => format!(
                "`[{table}]` takes only `{known}`; the file's other keys go above its first table."
            ),
        };
        setting.error(format!("unknown key `{}`", setting.key), next_step)
    }

    pub fn key(&self) -> &'a str {
        self.key
    }

    /// A table's settings, in the order of the file.
    pub fn entries(&self) -> Result<Vec<Self>, InputError> {
        let Some(table) = self.value.get_ref().as_table() else {
            let cause = format!("`{}` must be a table", self.key);
            return Err(self.error(cause, format!("Start it with a line `[{}]`.", self.key)));
        };
        let mut entries: Vec<_> = table
            .iter()
            .map(|(key, value)| Self {
                key: key.get_ref().trim(),
                value,
                ..*self
            })
            .collect();
        entries.sort_by_key(|setting| setting.value.span().start);
        Ok(entries)
    }

    /// The entries of a list that is not empty.
    pub fn list(&self, example: &str) -> Result<Vec<Self>, InputError> {
        match self.value.get_ref().as_array() {
            None => Err(self.unfit("must be a list", example)),
            Some(list) if list.is_empty() => Err(self.unfit("is empty", example)),
            Some(list) => Ok(list.iter().map(|value| Self { value, ..*self }).collect()),
        }
    }

    pub fn is_empty_list(&self) -> bool {
        (self.value.get_ref().as_array()).is_some_and(|list| list.is_empty())
    }

    /// A string as it is, or a number, boolean or date as it was typed.
    pub fn scalar(&self, example: &str) -> Result<String, InputError> {
        let text = match self.value.get_ref() {
            DeValue::String(text) => text.to_string(),
            DeValue::Array(_) | DeValue::Table(_) => {
                return Err(self.unfit("must be a single value", example));
            }
            DeValue::Integer(number) if number.radix() == 10 => number.as_str().to_owned(),
            _ => self
                .source
                .get(self.value.span())
                .unwrap_or_default()
                .to_owned(),
        };
        if text.contains('\0') {
            return Err(self.unfit("holds a NUL character", example));
        }
        Ok(text)
    }

    /// A string that is not blank, with ordinary spaces in it and none around it.
    pub fn text(&self, example: &str) -> Result<String, InputError> {
        if !self.value.get_ref().is_str() {
            return Err(self.unfit("must be text in quotes", example));
        }
        match text::plain_spaces(&self.scalar(example)?).trim() {
            "" => Err(self.unfit("is empty", example)),
            text => Ok(text.to_owned()),
        }
    }

    pub fn path(&self, example: &str) -> Result<PathBuf, InputError> {
        Ok(files::typed_path(&self.text(example)?))
    }

    fn unfit(&self, problem: &str, example: &str) -> InputError {
        let key = self.key;
        self.error(
            format!("`{key}` {problem}"),
            format!("Write it like `{key} = {example}`."),
        )
    }

    pub fn error(&self, cause: impl Into<String>, next_step: impl Into<String>) -> InputError {
        InputError::new(self.file, cause, next_step).at_line(self.line())
    }

    pub fn line(&self) -> usize {
        files::line_of(self.source, self.value.span().start)
    }
}
