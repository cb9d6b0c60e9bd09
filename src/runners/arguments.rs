//! A command's words, told apart into options and operands.
//!
//! Lists of option names are written as one string, with spaces between them.

use crate::base::shell::Word;
use crate::base::words::lists;

#[derive(Debug, Clone, PartialEq)]
pub enum Argument {
    Option {
        name: String,
        value: Option<String>,
    },
    Operand(Word),
    /// A literal `--`.
    Separator,
}

impl Argument {
    /// Whether it is one of the options `names`.
    pub fn is_option(&self, names: &str) -> bool {
        matches!(self, Self::Option { name, .. } if lists(names, name))
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Arguments(Vec<(Argument, Vec<Word>)>);

impl Arguments {
    /// The options in `valued` take the next word as their value, unless one is attached.
    pub fn parse(words: &[Word], valued: &str) -> Self {
        let mut arguments = Vec::new();
        let mut rest = words;
        while let Some((word, after)) = rest.split_first() {
            let mut length = 1;
            let text = word.text.as_str();
            let option = |name: &str, value: Option<&str>| Argument::Option {
                name: name.to_owned(),
                value: value.map(str::to_owned),
            };
            let argument = if text == "--" {
                Argument::Separator
            } else if !text.starts_with('-') || text == "-" {
                Argument::Operand(word.clone())
            } else if lists(valued, text) {
                let value = after.first().filter(|value| !value.text.starts_with("--"));
                length += usize::from(value.is_some());
                option(text, value.map(|value| value.text.as_str()))
            } else if let Some((name, value)) = text.split_once('=') {
                option(name, Some(value))
            } else if let Some((name, value)) = text
                .split_at_checked(2)
                .filter(|(name, _)| lists(valued, name))
            {
                option(name, Some(value))
            } else {
                option(text, None)
            };
            arguments.push((argument, rest[..length].to_vec()));
            rest = &rest[length..];
        }
        Self(arguments)
    }

    /// Each argument, and the words that it was typed as.
    pub fn iter(&self) -> impl Iterator<Item = &(Argument, Vec<Word>)> {
        self.0.iter()
    }

    /// The words of the arguments that are `wanted`.
    pub fn words_where(&self, wanted: impl Fn(&Argument) -> bool) -> Vec<Word> {
        let kept = self.iter().filter(|(argument, _)| wanted(argument));
        kept.flat_map(|(_, words)| words.clone()).collect()
    }

    /// The options among `names` that were given, with their values.
    pub fn options<'a>(
        &'a self,
        names: &'a str,
    ) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
        self.0
            .iter()
            .filter_map(move |(argument, _)| match argument {
                Argument::Option { name, value } if lists(names, name) => {
                    Some((name.as_str(), value.as_deref()))
                }
                _ => None,
            })
    }

    /// Whether one of `names` is given, and not switched off again.
    pub fn has(&self, names: &str) -> bool {
        self.options(names)
            .last()
            .is_some_and(|(_, value)| value != Some("false"))
    }

    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        self.options(names).filter_map(|(_, value)| value)
    }

    /// The value that counts, which is the last.
    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a str> {
        self.values(names).last()
    }

    pub fn operand_texts(&self) -> impl Iterator<Item = &str> {
        self.operands().map(|word| word.text.as_str())
    }

    pub fn operands(&self) -> impl Iterator<Item = &Word> {
        self.0.iter().filter_map(|(argument, _)| match argument {
            Argument::Operand(word) => Some(word),
            _ => None,
        })
    }
}

/// The words before the [`first_operand`], and the rest.
pub fn split_options<'a>(words: &'a [Word], valued: &str) -> (&'a [Word], &'a [Word]) {
    words.split_at(first_operand(words, valued).unwrap_or(words.len()))
}

/// The index of the first word that is neither an option nor the value of one in `valued`.
pub fn first_operand(words: &[Word], valued: &str) -> Option<usize> {
    let mut index = 0;
    // A variable among the options is taken for more of them.
    let is_option = |index: usize| {
        Some(
            words.get(index)?.text.starts_with('-')
                || (words[index].variable().is_some() && index + 1 < words.len()),
        )
    };
    while is_option(index)? {
        index += 1 + usize::from(lists(valued, &words[index].text));
    }
    Some(index)
}
