//! A Python or JavaScript file as the parts that can change on their own: function bodies, and the statements around them.
//!
//! A part holds no source text. Its fingerprint passes over comments and layout, and the names in it are [`Symbol`]s.
//! `tokens` reads what is the same in both languages, and `python` and `javascript` sort their statements.
//! `writes` finds what a function changes or keeps.

mod javascript;
mod python;
#[cfg(test)]
mod tests;
mod tokens;
mod writes;

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::outline::Grammar;
use tokens::PartReader;

/// Larger files are generated, and count as a whole.
const LARGEST: usize = 2 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct CodeParts {
    /// In the order in which they end, so the inner of two comes first.
    pub functions: Vec<FunctionBody>,
    /// What runs when the file is loaded, in order.
    pub statements: Vec<TopStatement>,
    /// A hash of the modules that it imports anywhere, in order.
    pub imports: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FunctionBody {
    /// `Cart.total`. One without a name has that of what holds it.
    pub name: String,
    /// The same in every version of the file that has the function.
    pub key: u32,
    pub fingerprint: u64,
    pub mentions: Symbols,
    /// The values of its module, or of others, that it changes.
    pub writes: Vec<String>,
    /// It changes the object whose method it is, and is no constructor.
    pub writes_own_object: bool,
    pub keeping: Keeping,
    /// Its head does not declare the type of its result.
    pub infers_result: bool,
    /// With its head and decorators.
    pub whole: Range<Point>,
    pub inside: Range<Point>,
}

/// Whether a function's result may outlive its call. Of two ways, the later one counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Keeping {
    No,
    /// It is entered each time, and computes a value only if its object has none yet.
    InObject,
    /// The same, with a value that lies elsewhere.
    Itself,
    /// A cache around it may answer for it.
    Cached,
    /// An unknown decorator may run something else in its place.
    Decorated,
}

/// A line and a column in UTF-16 units, both counted from 0, as source maps have them.
pub type Point = (u32, u32);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TopStatement {
    pub kind: StatementKind,
    pub fingerprint: u64,
    pub defines: Vec<String>,
    pub mentions: Symbols,
    /// The class in whose body it stands.
    pub owner: Option<String>,
    /// The keys of the functions that stand directly in it.
    pub functions: Vec<u32>,
    pub calls: Calls,
}

/// What a statement calls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Calls {
    Nothing,
    /// What puts a cache around a function.
    Cache,
    Class,
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum StatementKind {
    /// It has no meaning while tests run, like a type or a `__main__` block.
    Inert,
    /// It gives a name to a function, or holds a docstring.
    Head,
    /// A method that a base class or the language may call, so its class behaves differently for having it.
    Override,
    Value,
    /// A value in a Python class with a base. Whether that hands it to anyone depends on whose the base is.
    Attribute,
    Import,
    /// It imports or exports every name of another module.
    Wildcard,
    /// The head of a class that a base class or a decorator may register somewhere.
    Subclass,
    /// It declares tests.
    Tests,
    /// It may do anything.
    Effect,
}

/// The hash of a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Symbol(pub [u8; 4]);

impl Symbol {
    /// Code that reaches names without spelling them, as `getattr` and `vars` do.
    pub const REFLECTION: Self = Self(*b"?ref");
    /// Code that reaches only the names that its own module defines or imports, as `globals` does.
    pub const GLOBALS: Self = Self(*b"?glo");
    /// Code that asks for all subclasses of a class.
    pub const SUBCLASSES: Self = Self(*b"?sub");
    /// Code that reads variables of the environment without spelling them.
    pub const ANY_VARIABLE: Self = Self(*b"?env");
    /// Code that loads files by a pattern or a computed name.
    pub const ANY_MODULE: Self = Self(*b"?mod");

    fn of(text: &str, seed: u64) -> Self {
        Self((xxh3_64_with_seed(text.as_bytes(), seed) as u32).to_le_bytes())
    }

    /// An identifier, an attribute, or a word of a short string.
    pub fn name(name: &str) -> Self {
        Self::of(name, 0)
    }

    /// A word in the name of an imported module.
    pub fn module(word: &str) -> Self {
        Self::of(word, 1)
    }

    /// A function that is called by its bare name, or on `self`, a class or a module.
    pub fn called(name: &str) -> Self {
        Self::of(name, 3)
    }

    /// A class or module that is handed on whole, so that any of its attributes may be read.
    pub fn whole(name: &str) -> Self {
        Self::of(name, 2)
    }
}

/// Sorted, each once.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Symbols(Vec<Symbol>);

impl Symbols {
    pub fn has(&self, symbol: Symbol) -> bool {
        self.0.binary_search(&symbol).is_ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = Symbol> {
        self.0.iter().copied()
    }
}

impl From<Vec<Symbol>> for Symbols {
    fn from(mut symbols: Vec<Symbol>) -> Self {
        symbols.sort_unstable_by_key(|symbol| u32::from_be_bytes(symbol.0));
        symbols.dedup();
        Self(symbols)
    }
}

impl CodeParts {
    pub fn can_read(file: &Path) -> bool {
        use Grammar::{JavaScript, Python, TypeScript};
        matches!(Grammar::of(file), Some(JavaScript | Python | TypeScript))
    }

    /// `None` for another language, and for text that is not all valid code.
    pub fn parse(file: &Path, source: &str) -> Option<Self> {
        let grammar =
            Grammar::of(file).filter(|_| Self::can_read(file) && source.len() <= LARGEST)?;
        let tree = super::outline::valid_tree(grammar, source)?;
        let mut reader = PartReader::new(source, grammar == Grammar::Python);
        match grammar {
            Grammar::Python => python::read_module(&mut reader, tree.root_node()),
            _ => javascript::read_module(&mut reader, tree.root_node()),
        }
        reader.finish()
    }

    /// The index of the innermost function whose head or body holds `point`.
    pub fn function_around(&self, point: Point) -> Option<usize> {
        self.first_ending_after(point, |it| it.whole.contains(&point))
    }

    /// That of the innermost one whose body holds it.
    pub fn body_around(&self, point: Point) -> Option<usize> {
        self.first_ending_after(point, |it| it.inside.contains(&point))
    }

    /// That of the function whose head starts on `line`, or else of the one that the line lies in.
    pub fn function_on(&self, line: u32) -> Option<usize> {
        let starting = self.first_ending_after((line, 0), |it| it.whole.start.0 == line);
        starting.or_else(|| self.function_around((line, 0)))
    }

    fn first_ending_after(
        &self,
        point: Point,
        fits: impl Fn(&FunctionBody) -> bool,
    ) -> Option<usize> {
        let first = self.functions.partition_point(|it| it.whole.end <= point);
        Some(first + self.functions[first..].iter().position(fits)?)
    }

    /// The names that it imports and never uses.
    pub fn unused_imports(&self) -> impl Iterator<Item = &String> {
        let others = self
            .statements
            .iter()
            .filter(|it| it.kind != StatementKind::Import);
        let users = others
            .map(|it| &it.mentions)
            .chain(self.functions.iter().map(|it| &it.mentions));
        let imports = self
            .statements
            .iter()
            .filter(|it| it.kind == StatementKind::Import);
        let is_unused = move |name: &&String| !users.clone().any(|it| it.has(Symbol::name(name)));
        imports.flat_map(|it| &it.defines).filter(is_unused)
    }

    /// The mentions of each of its parts.
    pub fn mentions(&self) -> impl Iterator<Item = &Symbols> {
        let of_functions = self.functions.iter().map(|it| &it.mentions);
        of_functions.chain(self.statements.iter().map(|it| &it.mentions))
    }
}

impl TopStatement {
    /// Whether it is there only for what it does.
    pub fn is_bare_effect(&self) -> bool {
        self.kind == StatementKind::Effect && self.defines.is_empty() && self.owner.is_none()
    }
}

impl FunctionBody {
    /// Without its class.
    pub fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn class(&self) -> Option<&str> {
        self.name.rsplit('.').nth(1)
    }

    pub fn is_constructor(&self) -> bool {
        ["__init__", "__new__", "__post_init__", "constructor"].contains(&self.own_name())
    }

    /// Whether it has a memo in its own code.
    pub fn has_memo(&self) -> bool {
        matches!(self.keeping, Keeping::InObject | Keeping::Itself)
    }
}

/// The word by which others import `file`: its stem, or its folder's name for an index.
pub fn module_name(file: &Path) -> &str {
    fn stem(path: &Path) -> &str {
        let name = path.file_name().and_then(|it| it.to_str());
        name.and_then(|it| it.split('.').next()).unwrap_or_default()
    }
    match (stem(file), file.parent()) {
        ("__init__" | "index", Some(folder)) => stem(folder),
        (own, _) => own,
    }
}
