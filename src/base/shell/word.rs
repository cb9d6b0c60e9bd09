//! One word of a shell command.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// Without its quotes. Expansions stand as they were typed.
    pub text: String,
    /// As it was typed, so that it means the same in another command.
    pub raw: String,
    /// It holds a variable or a command substitution, so `text` is not its value.
    pub expands: bool,
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            raw: super::quote(text),
            expands: false,
        }
    }

    pub fn literals(texts: impl IntoIterator<Item: AsRef<str>>) -> Vec<Self> {
        let words = texts.into_iter().map(|text| Self::literal(text.as_ref()));
        words.collect()
    }

    /// The name and default of a word that is just `$NAME`, `${NAME}` or `${NAME:-default}`.
    pub fn variable(&self) -> Option<(&str, Option<&str>)> {
        let body = self.text.strip_prefix('$').filter(|_| self.expands)?;
        let body = body
            .strip_prefix('{')
            .and_then(|body| body.strip_suffix('}'))
            .unwrap_or(body);
        let (name, default) = match body.split_once(['-', '=']) {
            Some((name, default)) => (name.trim_end_matches(':'), Some(default)),
            None => (body, None),
        };
        (is_name(name) || matches!(name, "@" | "*")).then_some((name, default))
    }

    /// Whether bash would make several words of it, as of `{a,b}`.
    pub fn has_braces(&self) -> bool {
        self.raw == self.text && self.text.contains('{') && self.text.contains(',')
    }

    /// The two sides of `NAME=value`.
    pub fn assignment(&self) -> Option<(String, Word)> {
        let (name, text) = self
            .text
            .split_once('=')
            .filter(|(name, _)| is_name(name))?;
        let value = Word {
            text: text.to_owned(),
            // The quotes may enclose the name too, as in `env "A=b c"`.
            raw: self.raw.replacen(&format!("{name}="), "", 1),
            expands: self.expands,
        };
        Some((name.to_owned(), value))
    }
}

impl PartialEq<str> for Word {
    fn eq(&self, other: &str) -> bool {
        self.text == other
    }
}

/// Whether `text` can name a variable.
pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}
