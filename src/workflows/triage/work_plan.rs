//! `--plan`: a Markdown plan of the work, and the tests, files and tokens that it names.

use std::path::{Path, PathBuf};

use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::inline;
use crate::base::text::plain_spaces;
use crate::usecases::inventory;
use crate::usecases::testmap::names::{has_word, last_part};
use crate::workflows::verdict::{Failure, QUOTES};

pub struct WorkPlan {
    text: String,
    /// Every word that may be a file.
    paths: Vec<PathBuf>,
}

impl WorkPlan {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let missing = || InputError::new(path, "the plan does not exist", "Check the path.");
        let text = files::read_text_strictly(path)?.ok_or_else(missing)?;
        let text = inline::unescape(&plain_spaces(&text));
        let words = text.split(|c: char| c.is_whitespace() || "`'\"“”‘’()[]<>*,;:|#".contains(c));
        let paths = (words.map(|word| word.trim_end_matches(['.', '!', '?'])))
            .chain(text.lines().flat_map(inline::code_spans))
            .filter(|word| word.contains(['.', '/']))
            .map(files::typed_path)
            .collect();
        Ok(Self { text, paths })
    }

    /// What it names of a failed test, whose `file` is absolute and which is mapped to `tokens`.
    pub fn names<'a>(
        &self,
        failure: &Failure,
        file: Option<&Path>,
        mut tokens: impl Iterator<Item = &'a str>,
    ) -> Option<String> {
        let is_named = |name| self.names_test(name) || self.names_test(last_part(name));
        if failure.names().any(is_named) {
            return Some("this test".to_owned());
        }
        if let Some(path) =
            (self.paths.iter()).find(|path| file.is_some_and(|file| names_file(path, file)))
        {
            return Some(format!("its file, {}", path.display()));
        }
        let token = tokens.find(|token| self.names_token(token))?;
        Some(format!("{token}, to which it is mapped"))
    }

    /// A name that is one plain word could be prose, so it counts only in quotes or on a line of its own.
    fn names_test(&self, name: &str) -> bool {
        if name.chars().skip(1).any(|c| !c.is_lowercase()) {
            return has_word(&self.text, name);
        }
        let is_quoted = |(open, close)| self.text.contains(&format!("{open}{name}{close}"));
        let is_all = |line: &str| line.trim_start_matches(['-', '*', '+', ' ']).trim_end() == name;
        !name.is_empty() && (QUOTES.into_iter().any(is_quoted) || self.text.lines().any(is_all))
    }

    /// The plan may leave out a token's repo, but not give another.
    fn names_token(&self, token: &str) -> bool {
        let (repo, name) = token.rsplit_once(':').unwrap_or(("", token));
        let words = self
            .text
            .split(|c: char| !(c.is_alphanumeric() || "-_.:".contains(c)));
        words
            .map(|word| word.trim_matches(['.', ':', '_']))
            .any(|word| {
                let (prefix, typed) = word.rsplit_once(':').unwrap_or((repo, word));
                prefix == repo && inventory::is_same(typed, name)
            })
    }
}

/// A link in a plan starts from the plan's own folder, so leading `..` are passed over.
fn names_file(typed: &Path, file: &Path) -> bool {
    let end: PathBuf = typed.iter().skip_while(|part| *part == "..").collect();
    end.file_name().is_some() && file.ends_with(end)
}
