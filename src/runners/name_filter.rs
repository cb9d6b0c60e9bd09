//! How a runner is told to run only the tests whose name holds some text.

use itertools::Itertools;

use super::RunnerCall;
use super::javascript::names::literal;
use crate::base::shell::Word;
use crate::base::words::lists;

#[derive(Debug)]
pub struct NameFilter {
    pub option: &'static str,
    pub spelling: Spelling,
    /// The project's own filters that can become a part of ours. That takes patterns which can look ahead.
    pub combines_with: &'static str,
    /// What it prints when it fails only because no name holds the text.
    pub no_match: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Text,
    /// Text in which a `*` would make the whole a glob.
    TextOrGlob,
    Pattern,
    /// A pattern between slashes. Without them, it is text.
    Slashed,
    /// Text, as an operand after a `--`.
    PassedOn,
}

impl NameFilter {
    pub const fn new(option: &'static str, spelling: Spelling) -> Option<Self> {
        Self::combining(option, spelling, "", "")
    }

    pub const fn combining(
        option: &'static str,
        spelling: Spelling,
        combines_with: &'static str,
        no_match: &'static str,
    ) -> Option<Self> {
        Some(Self {
            option,
            spelling,
            combines_with,
            no_match,
        })
    }

    /// `call` for the tests of its own whose name holds `text`.
    pub fn apply(&self, call: &RunnerCall, text: &str) -> Option<Vec<Word>> {
        if self.spelling == Spelling::PassedOn {
            // Several operands are a union.
            let is_taken = call.arguments.operands().next().is_some() || text.starts_with('-');
            let separator = (!call.command.has("--")).then_some("--");
            let added = Word::literals(separator.into_iter().chain([text]));
            return (!is_taken).then(|| [call.command.words.clone(), added].concat());
        }
        Some(call.with_options(call.name_filters(), &self.options(call, text)?))
    }

    /// What takes the place of the filters of `call`.
    pub fn options(&self, call: &RunnerCall, text: &str) -> Option<Vec<String>> {
        let filters = call.name_filters();
        let typed = (call.arguments).words_where(|argument| argument.is_option(filters));
        if typed.iter().any(|word| word.expands) {
            return None;
        }
        let own = (call.arguments.options(filters))
            .map(|(name, value)| value.filter(|_| lists(self.combines_with, name)));
        let value = self
            .spelling
            .spell(text, &own.collect::<Option<Vec<_>>>()?)?;
        Some(match self.option.len() {
            2 => vec![self.option.to_owned(), value],
            _ => vec![format!("{}={value}", self.option)],
        })
    }
}

impl Spelling {
    /// The value for names that hold `text` and, if there are any, match one of the patterns `own`.
    fn spell(self, text: &str, own: &[&str]) -> Option<String> {
        let pattern = match self {
            Self::Text | Self::PassedOn => return Some(text.to_owned()),
            Self::TextOrGlob if !text.contains('*') && !text.starts_with('-') => {
                return Some(text.to_owned());
            }
            Self::TextOrGlob => {
                let escaped = |c| match c {
                    '*' | '?' | '[' => format!("[{c}]"),
                    _ => c.to_string(),
                };
                return Some(format!(
                    "*{}*",
                    String::from_iter(text.chars().map(escaped))
                ));
            }
            // Several runners read `/a/i` as a pattern with flags, and a value such as `-a` or `007` as no text.
            Self::Pattern if !text.starts_with(char::is_alphabetic) => {
                format!("({})", literal(text))
            }
            Self::Pattern => literal(text),
            Self::Slashed => literal(text).replace('/', r"\/"),
        };
        let as_pattern = |own: &&str| match own.strip_prefix('/') {
            Some(rest) => rest.strip_suffix('/').map(str::to_owned),
            None if self == Self::Slashed => Some(literal(own)),
            None => Some((*own).to_owned()),
        };
        let pattern = match &own.iter().map(as_pattern).collect::<Option<Vec<_>>>()?[..] {
            [] => pattern,
            own => format!("^(?=.*(?:{})).*{pattern}", own.iter().join("|")),
        };
        Some(match self {
            Self::Slashed => format!("/{pattern}/"),
            _ => pattern,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Spelling::*;

    #[test]
    fn text_is_never_read_as_a_pattern() {
        for (spelling, text, own, value) in [
            (Pattern, "a.b (c)", &[][..], r"a\.b \(c\)"),
            (Pattern, "/a/", &[], "(/a/)"),
            (Pattern, "a", &["^b", "/c/"], "^(?=.*(?:^b|c)).*a"),
            (Slashed, "a/b", &["c."], r"/^(?=.*(?:c\.)).*a\/b/"),
            (TextOrGlob, "a[1]", &[], "a[1]"),
            (TextOrGlob, "a*[", &[], "*a[*][[]*"),
        ] {
            assert_eq!(spelling.spell(text, own).unwrap(), value);
        }
        assert_eq!(Pattern.spell("a", &["/b/i"]), None);
    }
}
