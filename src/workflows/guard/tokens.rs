//! One tokenizer for every language. Comments are dropped, and Python's indentation becomes braces.

use std::ops::Range;

use crate::base::words::lists;
use crate::source::language::Language;

pub type Span = Range<usize>;

/// The words that say what a block is.
const BLOCK_WORDS: &str = "if elif else try catch except finally for while loop with match switch select function func fn def class";
const OPERATORS: [&str; 13] = [
    "===", "!==", "==", "!=", "<=", ">=", "=>", "->", "&&", "||", "::", ":=", "?.",
];
/// Bounds each search around a token, so that no input takes quadratic time.
const REACH: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Number,
    /// A string or a pattern, without its quotes.
    Text,
    Sign,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: usize,
    /// The other bracket of a pair; any other token's own index.
    partner: usize,
    /// The opening bracket around it.
    parent: Option<usize>,
}

pub struct Tokens<'a> {
    pub language: Language,
    list: Vec<Token<'a>>,
    open: Vec<usize>,
}

impl<'a> Tokens<'a> {
    pub fn read(language: Language, source: &'a str) -> Self {
        let mut tokens = Self {
            language,
            list: Vec::new(),
            open: Vec::new(),
        };
        let (mut rest, mut line) = (source, 1);
        let mut indents = Vec::new();
        loop {
            let (gap, after) = rest.split_at(gap_length(language, rest));
            let last_line = line;
            line += gap.matches('\n').count();
            let ends_line =
                (line > last_line && !gap.trim_start().starts_with('\\')) || after.is_empty();
            if language == Language::Python && ends_line && tokens.open.len() <= indents.len() {
                let indent = gap.rsplit('\n').next().filter(|_| !after.is_empty());
                tokens.end_statement(indent.map_or(0, str::len), &mut indents, last_line);
            }
            let Some((kind, text, length)) = tokens.next_in(after) else {
                return tokens;
            };
            tokens.push(kind, text, line);
            let (taken, after) = after.split_at(length);
            line += taken.matches('\n').count();
            rest = after;
        }
    }

    fn end_statement(&mut self, indent: usize, indents: &mut Vec<usize>, line: usize) {
        if indent > indents.last().copied().unwrap_or(0) && self.before(self.len()) == ":" {
            self.list.pop();
            indents.push(indent);
            return self.push(Kind::Sign, "{", line);
        }
        self.push(Kind::Sign, ";", line);
        while indents.pop_if(|open| *open > indent).is_some() {
            self.push(Kind::Sign, "}", line);
        }
    }

    fn push(&mut self, kind: Kind, text: &'a str, line: usize) {
        let at = self.len();
        let closes = kind == Kind::Sign && matches!(text, ")" | "]" | "}");
        let partner = self.open.pop_if(|_| closes).unwrap_or(at);
        if let Some(opener) = self.list.get_mut(partner) {
            opener.partner = at;
        }
        let parent = self.open.last().copied();
        self.list.push(Token {
            kind,
            text,
            line,
            partner,
            parent,
        });
        if kind == Kind::Sign && matches!(text, "(" | "[" | "{") {
            self.open.push(at);
        }
    }

    /// The token that `rest` starts with, and its length there.
    fn next_in(&self, rest: &'a str) -> Option<(Kind, &'a str, usize)> {
        let first = rest.chars().next()?;
        if let Some((text, length)) = self.string_in(rest) {
            return Some((Kind::Text, text, length));
        }
        let is_number = first.is_ascii_digit();
        let in_word =
            |c: char| c.is_alphanumeric() || c == '_' || c == '$' || (is_number && c == '.');
        let (kind, length) = match rest.find(|c| !in_word(c)).unwrap_or(rest.len()) {
            0 => {
                let operator = OPERATORS.iter().find(|sign| rest.starts_with(**sign));
                (
                    Kind::Sign,
                    operator.map_or(first.len_utf8(), |sign| sign.len()),
                )
            }
            length if is_number => (Kind::Number, length),
            length => (Kind::Word, length),
        };
        Some((kind, rest.get(..length)?, length))
    }

    fn string_in(&self, rest: &'a str) -> Option<(&'a str, usize)> {
        use Language::{Go, JavaScript, Python, Rust};
        let prefixes = match self.language {
            Python => "rbfuRBFU",
            Rust => "rbc",
            _ => "",
        };
        let quoted = rest.trim_start_matches(|c| prefixes.contains(c));
        let prefix = rest.get(..rest.len() - quoted.len())?;
        let (body, length, closer) = match (self.language, quoted.chars().next()?) {
            (Rust, '"' | '#') if prefix.ends_with('r') => {
                let unfenced = quoted.trim_start_matches('#');
                let closer = format!("\"{}", "#".repeat(quoted.len() - unfenced.len()));
                let body = unfenced.strip_prefix('"')?;
                (body, body.find(&closer)?, closer.len())
            }
            // A lifetime has no closing quote.
            (Rust, '\'') if !quoted.starts_with("'\\") && quoted.chars().nth(2) != Some('\'') => {
                return None;
            }
            (Go, '`') => (quoted.get(1..)?, quoted.get(1..)?.find('`')?, 1),
            (JavaScript, '/') if self.expects_value() => {
                (quoted.get(1..)?, pattern_length(quoted.get(1..)?)?, 1)
            }
            (language, quote @ ('"' | '\'' | '`')) => {
                let is_triple = language == Python && quoted.chars().take(3).eq([quote; 3]);
                let (closer, body) = quoted.split_at(if is_triple { 3 } else { 1 });
                let spans_lines = is_triple || quote == '`' || language == Rust;
                (
                    body,
                    quoted_length(body, closer, spans_lines)?,
                    closer.len(),
                )
            }
            _ => return None,
        };
        Some((
            body.get(..length)?,
            rest.len() - body.len() + length + closer,
        ))
    }

    fn expects_value(&self) -> bool {
        lists(
            "( , = : [ ! && || ? { ; => return == ===",
            self.before(self.len()),
        )
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn get(&self, at: usize) -> Option<&Token<'a>> {
        self.list.get(at)
    }

    pub fn slice(&self, span: Span) -> &[Token<'a>] {
        self.list
            .get(span.start..span.end.min(self.len()))
            .unwrap_or_default()
    }

    /// The token as code: empty for a string, and past the end.
    pub fn code(&self, at: usize) -> &'a str {
        self.get(at)
            .filter(|token| token.kind != Kind::Text)
            .map_or("", |token| token.text)
    }

    pub fn before(&self, at: usize) -> &'a str {
        self.code(at.wrapping_sub(1))
    }

    pub fn is(&self, at: usize, kind: Kind) -> bool {
        self.get(at).is_some_and(|token| token.kind == kind)
    }

    pub fn line(&self, at: usize) -> usize {
        self.get(at).map_or(1, |token| token.line)
    }

    /// Whether the tokens from `at` on are the space-separated `words`.
    pub fn spell(&self, at: usize, words: &str) -> bool {
        (words.split(' ').zip(at..)).all(|(word, at)| self.code(at) == word)
    }

    pub fn holds(&self, mut span: Span, words: &str) -> bool {
        span.any(|at| lists(words, self.code(at)))
    }

    /// The index after the token, or after the brackets that it opens.
    pub fn past(&self, at: usize) -> usize {
        self.get(at).map_or(at, |token| token.partner.max(at)) + 1
    }

    pub fn inside(&self, open: usize) -> Span {
        open + 1..self.past(open) - 1
    }

    /// The tokens of `span` that are in none of its brackets.
    pub fn top(&self, span: Span) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(span.start), |&at| Some(self.past(at)))
            .take_while(move |&at| at < span.end)
    }

    /// The first of `words` from `at` on, outside brackets.
    pub fn find(&self, at: usize, words: &str) -> Option<usize> {
        (self.top(at..self.len()).take(4 * REACH)).find(|&at| lists(words, self.code(at)))
    }

    /// What commas divide `span` into.
    pub fn items(&self, span: Span) -> Vec<Span> {
        let commas = self.top(span.clone()).filter(|&at| self.code(at) == ",");
        let mut start = span.start;
        let items =
            (commas.chain([span.end])).map(|end| std::mem::replace(&mut start, end + 1)..end);
        items.filter(|item| !item.is_empty()).collect()
    }

    /// The opening brackets around a token, from the inside out.
    pub fn parents(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(at), |&at| self.get(at)?.parent)
            .skip(1)
            .take(REACH)
    }

    /// The tokens before `at` in the same brackets, nearest first. A pair of brackets is its opening one.
    pub fn leading(&self, at: usize) -> impl Iterator<Item = usize> {
        let previous = |&at: &usize| {
            let token = self.get(at.checked_sub(1)?)?;
            (token.partner < at).then_some(token.partner)
        };
        std::iter::successors(Some(at), previous)
            .skip(1)
            .take(REACH)
    }

    /// The keyword, such as `if`, of the block that opens at `open`.
    pub fn keyword(&self, open: usize) -> Option<usize> {
        let ends = if self.language == Language::Go {
            "{"
        } else {
            "{ ; =>"
        };
        let mut header = self
            .leading(open)
            .take_while(|&at| !lists(ends, self.code(at)));
        header
            .find(|&at| lists(BLOCK_WORDS, self.code(at)) && self.before(at) != ".")
            .filter(|_| self.code(open) == "{")
    }

    /// The words of a chain such as `a.b(c).d`, and the index after it.
    pub fn chain(&self, mut at: usize) -> (Vec<&'a str>, usize) {
        let mut words = Vec::new();
        while self.is(at, Kind::Word) && words.len() < REACH {
            words.push(self.code(at));
            at += 1;
            while self.code(at) == "(" {
                at = self.past(at);
            }
            if !lists(". ::", self.code(at)) {
                break;
            }
            at += 1;
        }
        (words, at)
    }

    pub fn starts_chain(&self, at: usize) -> bool {
        self.is(at, Kind::Word) && !lists(". :: ?. def fn func function", self.before(at))
    }

    /// The tokens without what formatters add and remove.
    pub fn essence(&self, span: Span) -> Vec<&'a str> {
        let tokens = self.slice(span).iter();
        let kept = tokens.filter(|token| {
            token.kind != Kind::Sign || !matches!(token.text, "," | ";" | "(" | ")")
        });
        kept.flat_map(|token| token.text.split_whitespace())
            .collect()
    }
}

/// The length of the white space and comments that `text` starts with.
fn gap_length(language: Language, text: &str) -> usize {
    let is_python = language == Language::Python;
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || (is_python && c == '\\'));
        if rest.starts_with(if is_python { "#" } else { "//" }) {
            rest = rest.trim_start_matches(|c| c != '\n');
        } else if let Some(comment) = rest.strip_prefix("/*").filter(|_| !is_python) {
            rest = comment.split_once("*/").map_or("", |(_, after)| after);
        } else {
            return text.len() - rest.len();
        }
    }
}

fn quoted_length(body: &str, closer: &str, spans_lines: bool) -> Option<usize> {
    let mut characters = body.char_indices();
    // How many `${` of a template are open.
    let mut depth = 0_usize;
    while let Some((at, character)) = characters.next() {
        let rest = body.get(at..)?;
        match character {
            '\\' => drop(characters.nth(usize::from(rest.starts_with("\\\r\n")))),
            '\n' if !spans_lines => return None,
            '{' if closer == "`"
                && (depth > 0
                    || body.get(..at)?.ends_with('$') && !body.get(..at)?.ends_with("\\$")) =>
            {
                depth += 1
            }
            '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 && rest.starts_with(closer) => return Some(at),
            _ => {}
        }
    }
    None
}

fn pattern_length(body: &str) -> Option<usize> {
    let mut characters = body.char_indices();
    let mut in_class = false;
    loop {
        match characters.next()? {
            (_, '\\') => drop(characters.next()),
            (_, '\n') => return None,
            (_, bracket @ ('[' | ']')) => in_class = bracket == '[',
            (at, '/') if !in_class => return Some(at),
            _ => {}
        }
    }
}
