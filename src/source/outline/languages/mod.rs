//! The languages that have an outline, and what must be said of each.

mod go;
mod java;
mod javascript;
mod php;
mod python;
mod ruby;
mod rust;

use std::path::Path;

use super::chain::{CallChain, fits};
use super::{Definition, MarkKind, NodeKind, OutlineReader, SyntaxNode};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Grammar {
    /// With JSX, and with such types as Flow shares with TypeScript.
    JavaScript,
    /// With or without JSX.
    TypeScript,
    Python,
    Go,
    Rust,
    Java,
    Ruby,
    Php,
}

impl Grammar {
    pub fn of(file: &Path) -> Option<Self> {
        Some(match file.extension()?.to_str()? {
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "tsx" | "mts" | "cts" => Self::TypeScript,
            "py" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            "java" => Self::Java,
            "rb" => Self::Ruby,
            "php" => Self::Php,
            _ => return None,
        })
    }

    pub(super) fn dialects(self) -> Vec<tree_sitter::Language> {
        use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};
        match self {
            Self::JavaScript => vec![tree_sitter_javascript::LANGUAGE.into(), LANGUAGE_TSX.into()],
            Self::TypeScript => vec![LANGUAGE_TSX.into(), LANGUAGE_TYPESCRIPT.into()],
            Self::Python => vec![tree_sitter_python::LANGUAGE.into()],
            Self::Go => vec![tree_sitter_go::LANGUAGE.into()],
            Self::Rust => vec![tree_sitter_rust::LANGUAGE.into()],
            Self::Java => vec![tree_sitter_java::LANGUAGE.into()],
            Self::Ruby => vec![tree_sitter_ruby::LANGUAGE.into()],
            Self::Php => vec![tree_sitter_php::LANGUAGE_PHP.into()],
        }
    }

    pub(super) fn rules(self) -> &'static LanguageRules {
        match self {
            Self::JavaScript | Self::TypeScript => &javascript::RULES,
            Self::Python => &python::RULES,
            Self::Go => &go::RULES,
            Self::Rust => &rust::RULES,
            Self::Java => &java::RULES,
            Self::Ruby => &ruby::RULES,
            Self::Php => &php::RULES,
        }
    }
}

/// It is compiled when it is first needed.
type LazyPattern = fn() -> &'static regex::Regex;

/// Each list is one string with spaces. Those of attributes, marks and assertions hold patterns: see [`fits`].
pub(super) struct LanguageRules {
    /// The grammar's names for each kind of node.
    pub kinds: &'static [(NodeKind, &'static str)],
    /// The nodes that only group others, and whose children take their place.
    pub dissolved: &'static str,
    /// Valid code that the grammar does not know: a regular expression, and the byte that overwrites its first group.
    pub respellings: &'static [(LazyPattern, u8)],

    /// The calls that declare something.
    pub tests: &'static str,
    pub suites: &'static str,
    pub hooks: &'static str,
    /// Those that bring in tests which are written elsewhere.
    pub shared_tests: &'static str,
    /// What may follow such a call's name, beside a mark. `*` is anything.
    pub modifiers: &'static str,

    pub test_attributes: &'static str,
    pub hook_attributes: &'static str,
    pub hook_names: &'static str,
    /// Whether a runner collects this function. It is told whether that has one of the `test_attributes`.
    pub is_test: fn(&OutlineReader, &Definition, bool) -> bool,

    /// The marks that are an attribute, or a word in a declaring call.
    pub words: &'static [(MarkKind, &'static str)],
    /// Those that are a named argument of either.
    pub options: &'static [(MarkKind, &'static str)],
    /// Those that are a call of their own.
    pub calls: &'static [(MarkKind, &'static str)],
    /// The calls that take `options` for the tests around them.
    pub configuring_calls: &'static str,
    /// What a word or call means, given its arguments and its place.
    pub refine: fn(MarkKind, &CallChain) -> Option<MarkKind>,

    pub assertions: &'static str,
    pub not_assertions: &'static str,
    /// The calls that fail a test whenever they are made.
    pub failures: &'static str,

    /// Reads what no table can say. It is given each node before the tables are.
    pub read_more: for<'t> fn(&mut OutlineReader<'t>, SyntaxNode<'t>),
}

impl LanguageRules {
    const NONE: Self = Self {
        kinds: &[],
        dissolved: "",
        respellings: &[],
        tests: "",
        suites: "",
        hooks: "",
        shared_tests: "",
        modifiers: "",
        test_attributes: "",
        hook_attributes: "",
        hook_names: "",
        is_test: |_, _, has_attribute| has_attribute,
        words: &[],
        options: &[],
        calls: &[],
        configuring_calls: "",
        refine: |kind, _| Some(kind),
        assertions: "",
        not_assertions: "",
        failures: "",
        read_more: |_, _| {},
    };

    pub fn meaning_of_word(&self, word: &str) -> Option<MarkKind> {
        Some(self.words.iter().find(|(_, names)| fits(names, word))?.0)
    }

    pub fn meaning_of_call(&self, chain: &CallChain) -> Option<MarkKind> {
        let is_used =
            chain.is_called() || chain.node.is_statement() || chain.fits("*mark.* *SkipTest");
        Some(
            self.calls
                .iter()
                .find(|(_, names)| is_used && chain.fits(names))?
                .0,
        )
    }
}

impl OutlineReader<'_> {
    /// Whether one of the keywords before the name of `function` is among `words`.
    fn has_modifier(&self, function: &Definition, words: &[&str]) -> bool {
        let mut head = self.tree.node(function.node).children();
        head.any(|it| it.span().start < function.name_start && words.contains(&it.text()))
    }
}
