//! A reader for as much of the shell's grammar as it takes to see which commands a script runs.

use super::Word;

const MAX_NESTING: usize = 64;

/// Twice what Linux lets `sh -c` take.
pub(super) const LONGEST_SCRIPT: usize = 256 * 1024;

/// A command and what joins it to the next.
#[derive(Debug, Clone, PartialEq)]
pub struct ShellItem {
    pub node: ShellNode,
    pub then: Joint,
    /// Shell text for this command alone.
    pub source: String,
    /// The part of an `if`, loop or `case` that starts with it.
    pub opens: Option<Clause>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clause {
    Then,
    Elif,
    Else,
    Do,
    Arm,
}

#[derive(Debug, Clone, PartialEq)]
pub enum ShellNode {
    Simple(Simple),
    Subshell(Vec<ShellItem>),
    Group(Vec<ShellItem>),
    /// The commands of an `if`, loop, `case` or function: which of them run is not known.
    Branches(Vec<ShellItem>),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Simple {
    pub assignments: Vec<(String, Word)>,
    pub words: Vec<Word>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    And,
    Or,
    Pipe,
    Background,
    /// `;`, a new line, or the end.
    Sequence,
}

impl Joint {
    pub fn text(self) -> &'static str {
        match self {
            Self::And => " && ",
            Self::Or => " || ",
            Self::Pipe => " | ",
            Self::Background => " & ",
            Self::Sequence => "; ",
        }
    }
}

impl ShellItem {
    pub fn simple(&self) -> Option<&Simple> {
        match &self.node {
            ShellNode::Simple(simple) => Some(simple),
            _ => None,
        }
    }
}

/// The commands of `script`, or `None` if it is not shell that this reader understands.
pub fn parse(script: &str) -> Option<Vec<ShellItem>> {
    if script.len() > LONGEST_SCRIPT {
        return None;
    }
    let mut parser = ShellParser {
        rest: script,
        depth: 0,
        heredocs: Vec::new(),
    };
    let items = parser.list()?;
    parser.rest.is_empty().then_some(items)
}

struct ShellParser<'a> {
    rest: &'a str,
    depth: usize,
    /// The end markers of here-documents that begin on the next line.
    heredocs: Vec<String>,
}

fn ends_word(c: char) -> bool {
    matches!(
        c,
        ' ' | '\t' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>'
    )
}

impl<'a> ShellParser<'a> {
    fn list(&mut self) -> Option<Vec<ShellItem>> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return None;
        }
        let mut items = Vec::new();
        let mut opens = None;
        loop {
            self.skip_lines();
            let clauses = [
                ("then", Clause::Then),
                ("elif", Clause::Elif),
                ("else", Clause::Else),
                ("do", Clause::Do),
            ];
            if let Some((_, clause)) = clauses.into_iter().find(|(word, _)| self.keyword(word)) {
                opens = Some(clause);
                continue;
            }
            let closes = ["fi", "done", "esac", "}"]
                .iter()
                .any(|word| self.at_keyword(word));
            if closes
                || self.rest.is_empty()
                || self.rest.starts_with(')')
                || self.rest.starts_with(";;")
            {
                self.depth -= 1;
                return Some(items);
            }
            items.push(ShellItem {
                opens: opens.take(),
                ..self.item()?
            });
        }
    }

    fn item(&mut self) -> Option<ShellItem> {
        let start = self.rest;
        let negated = self.keyword("!");
        self.skip_blanks();
        let (mut node, mut source) = match self.compound()? {
            Some(node) => {
                while self.redirection()?.is_some() {}
                (node, self.since(start).trim_end().to_owned())
            }
            None => self.simple()?,
        };
        if negated {
            node = ShellNode::Branches(vec![ShellItem {
                node,
                then: Joint::Sequence,
                source,
                opens: None,
            }]);
            source = self.since(start).trim_end().to_owned();
        }
        Some(ShellItem {
            node,
            then: self.joint(),
            source,
            opens: None,
        })
    }

    /// The outer `None` is an error; the inner one means that no compound command starts here.
    fn compound(&mut self) -> Option<Option<ShellNode>> {
        let node = if self.eat("(") {
            let items = self.list()?;
            self.eat(")").then_some(ShellNode::Subshell(items))?
        } else if self.keyword("{") {
            ShellNode::Group(self.list_until("}")?)
        } else if self.keyword("if") {
            ShellNode::Branches(self.list_until("fi")?)
        } else if self.keyword("while") || self.keyword("until") {
            ShellNode::Branches(self.list_until("done")?)
        } else if self.keyword("for") {
            self.skip_blanks();
            if self.rest.starts_with('(') {
                self.enclosed('(', ')')?;
            } else {
                self.simple()?;
            }
            self.joint();
            ShellNode::Branches(self.list_until("done")?)
        } else if self.keyword("case") {
            ShellNode::Branches(self.case_arms()?)
        } else if self.keyword("[[") {
            self.rest = self.rest.split_once(" ]]")?.1;
            ShellNode::Branches(Vec::new())
        } else if self.function_header() {
            self.skip_lines();
            self.keyword("{").then_some(())?;
            ShellNode::Branches(self.list_until("}")?)
        } else {
            return Some(None);
        };
        Some(Some(node))
    }

    fn list_until(&mut self, closer: &str) -> Option<Vec<ShellItem>> {
        let items = self.list()?;
        self.keyword(closer).then_some(items)
    }

    fn case_arms(&mut self) -> Option<Vec<ShellItem>> {
        self.skip_blanks();
        self.word()?;
        self.skip_lines();
        self.keyword("in").then_some(())?;
        let mut items = Vec::new();
        loop {
            self.skip_lines();
            if self.keyword("esac") {
                return Some(items);
            }
            self.rest = self.rest.split_once(')')?.1;
            let mut arm = self.list()?;
            if let Some(first) = arm.first_mut() {
                first.opens = Some(Clause::Arm);
            }
            items.extend(arm);
            self.eat(";;");
        }
    }

    fn function_header(&mut self) -> bool {
        let start = self.rest;
        let announced = self.keyword("function");
        self.skip_blanks();
        self.rest = self
            .rest
            .trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-:".contains(c));
        self.skip_blanks();
        let is_header = self.eat("()") || announced;
        if !is_header {
            self.rest = start;
        }
        is_header
    }

    fn simple(&mut self) -> Option<(ShellNode, String)> {
        let mut simple = Simple::default();
        let mut typed = Vec::new();
        loop {
            if let Some(redirection) = self.redirection()? {
                typed.push(redirection.to_owned());
                continue;
            }
            let word = if self.rest.starts_with('#') {
                Word::default()
            } else {
                self.word()?
            };
            if word.raw.is_empty() {
                return (!typed.is_empty()).then(|| (ShellNode::Simple(simple), typed.join(" ")));
            }
            typed.push(word.raw.clone());
            match word.assignment() {
                Some(pair) if simple.words.is_empty() && word.raw.starts_with(&pair.0) => {
                    simple.assignments.push(pair)
                }
                _ => simple.words.push(word),
            }
        }
    }

    /// Takes a redirection, if one stands here, and gives its text.
    fn redirection(&mut self) -> Option<Option<&'a str>> {
        self.skip_blanks();
        let start = self.rest;
        let operator = start.trim_start_matches(|c: char| c.is_ascii_digit());
        let operators = [
            "<<<", "<<-", "<<", "&>>", "&>", ">>", ">&", "<&", ">|", "<>", ">", "<",
        ];
        let found = operators.iter().find(|known| operator.starts_with(**known));
        let Some(found) = found.filter(|_| !self.at_process_substitution()) else {
            return Some(None);
        };
        self.rest = &operator[found.len()..];
        self.skip_blanks();
        let target = self.word()?;
        if matches!(*found, "<<" | "<<-") {
            self.heredocs.push(target.text);
        }
        Some(Some(self.since(start)))
    }

    fn at_process_substitution(&self) -> bool {
        self.rest.starts_with("<(") || self.rest.starts_with(">(")
    }

    fn joint(&mut self) -> Joint {
        self.skip_blanks();
        let joints = [
            ("&&", Joint::And),
            ("||", Joint::Or),
            ("|&", Joint::Pipe),
            ("|", Joint::Pipe),
            ("&", Joint::Background),
        ];
        let joint = joints.into_iter().find(|(text, _)| self.eat(text));
        if joint.is_none() && !self.rest.starts_with(";;") {
            self.eat(";");
        }
        joint.map_or(Joint::Sequence, |(_, joint)| joint)
    }

    /// The word that starts here; its `raw` is empty if none does.
    fn word(&mut self) -> Option<Word> {
        let start = self.rest;
        let mut word = Word::default();
        let mut in_double_quotes = false;
        while let Some(c) = self.rest.chars().next() {
            let is_array = c == '(' && word.text.ends_with('=');
            if !in_double_quotes && (is_array || self.at_process_substitution()) {
                self.rest = self.rest.trim_start_matches(['<', '>']);
                word.text.push_str(self.enclosed('(', ')')?);
                word.expands = true;
                continue;
            }
            if !in_double_quotes && ends_word(c) {
                break;
            }
            self.next();
            match c {
                '"' => in_double_quotes = !in_double_quotes,
                '\'' if !in_double_quotes => {
                    let (quoted, rest) = self.rest.split_once('\'')?;
                    word.text.push_str(quoted);
                    self.rest = rest;
                }
                '\\' => match self.next() {
                    Some('\n') => {}
                    Some(kept) if in_double_quotes && !"$`\"\\".contains(kept) => {
                        word.text.extend(['\\', kept])
                    }
                    escaped => word.text.push(escaped.unwrap_or('\\')),
                },
                '`' => {
                    let (command, rest) = self.rest.split_once('`')?;
                    word.text.extend(["`", command, "`"]);
                    word.expands = true;
                    self.rest = rest;
                }
                '$' => self.dollar(&mut word)?,
                c => word.text.push(c),
            }
        }
        word.raw = self.since(start).trim_end_matches("\\\n").to_owned();
        (!in_double_quotes).then_some(word)
    }

    fn dollar(&mut self, word: &mut Word) -> Option<()> {
        word.text.push('$');
        match self.rest.chars().next() {
            Some('(') => word.text.push_str(self.enclosed('(', ')')?),
            Some('{') => word.text.push_str(self.enclosed('{', '}')?),
            Some(c) if c.is_ascii_alphanumeric() || "_@*#?$!".contains(c) => {}
            _ => return Some(()),
        }
        word.expands = true;
        Some(())
    }

    /// Takes the text from an opening bracket to its partner.
    fn enclosed(&mut self, open: char, close: char) -> Option<&'a str> {
        let start = self.rest;
        let mut depth = 0_usize;
        let mut in_double_quotes = false;
        loop {
            match self.next()? {
                '\\' => drop(self.next()),
                '"' => in_double_quotes = !in_double_quotes,
                _ if in_double_quotes => {}
                '\'' => self.rest = self.rest.split_once('\'')?.1,
                c if c == open && depth >= MAX_NESTING => return None,
                c if c == open => depth += 1,
                c if c == close && depth <= 1 => return Some(self.since(start)),
                c if c == close => depth -= 1,
                _ => {}
            }
        }
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
    }

    /// Skips blanks, comments, line ends and the bodies of here-documents.
    fn skip_lines(&mut self) {
        loop {
            self.skip_blanks();
            if !self.rest.starts_with(['#', '\n']) {
                return;
            }
            self.line();
            for marker in std::mem::take(&mut self.heredocs) {
                while !self.rest.is_empty() && self.line().trim() != marker {}
            }
        }
    }

    fn line(&mut self) -> &'a str {
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        line
    }

    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest
            .strip_prefix(text)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn at_keyword(&self, word: &str) -> bool {
        self.rest
            .strip_prefix(word)
            .is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    fn keyword(&mut self, word: &str) -> bool {
        self.at_keyword(word) && self.eat(word)
    }

    fn since(&self, start: &'a str) -> &'a str {
        &start[..start.len() - self.rest.len()]
    }
}
