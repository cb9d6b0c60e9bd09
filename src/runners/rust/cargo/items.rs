//! The modules and tests of a crate, from the outlines of its files.
//!
//! Macros are not expanded, so a crate may have more tests than are found here.

use std::collections::HashMap;
use std::iter::successors;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use regex::regex;

use crate::base::files;
use crate::runners::TestCase;
use crate::source::outline::{
    CallChain, Definition, DefinitionKind, Field, Grammar, NodeKind, Outline, SyntaxNode,
};

/// A file that is a module more often is taken for a cycle of `#[path]`s.
const MOST_USES: usize = 32;

/// The attributes, of a function or its parameters, by which a macro makes several tests of it.
const CASE_MAKERS: &str = "case* *test_case *test_matrix values files";

#[derive(Default)]
pub struct CrateItems {
    pub modules: Vec<CrateItem>,
    pub tests: Vec<CrateItem>,
    /// The files with a part that could not be parsed, which may hide a test.
    pub unparsed: Vec<PathBuf>,
    /// A test comes before a module of the same name.
    by_path: HashMap<String, CrateItem>,
}

#[derive(Clone)]
pub struct CrateItem {
    /// From the crate's root, as in `pay::tests::refunds`.
    pub path: String,
    /// For a module, the file that holds its items.
    pub file: PathBuf,
    pub kind: CrateItemKind,
}

#[derive(Clone, PartialEq)]
pub enum CrateItemKind {
    /// A module with a file of its own.
    File,
    InlineModule,
    Test(TestFunction),
}

#[derive(Clone, PartialEq)]
pub struct TestFunction {
    line: u32,
    /// A macro makes several tests of it.
    pub has_cases: bool,
    /// The reason of its `#[ignore]`, which may be empty.
    pub ignored: Option<String>,
}

impl CrateItem {
    pub fn test(&self) -> Option<&TestFunction> {
        match &self.kind {
            CrateItemKind::Test(test) => Some(test),
            _ => None,
        }
    }
}

/// Whether `path` is `outer` or lies in it.
pub fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || path
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

/// The path of the definition with this `index`, in the `outline` of the module `module`.
pub fn path_of(module: &str, outline: &Outline, index: Option<usize>) -> String {
    let inner = outline.outwards(index).map(|(_, it)| &*it.name);
    let names = Vec::from_iter(inner.chain([module]).filter(|name| !name.is_empty()));
    names.iter().rev().join("::")
}

pub fn join(outer: &str, name: &str) -> String {
    match outer {
        "" => name.to_owned(),
        _ => format!("{outer}::{name}"),
    }
}

impl CrateItems {
    pub fn of(root: &Path) -> Self {
        let mut items = Self::default();
        items.add_file(root, "", &root.with_file_name(""));
        // Of several with one path, the first stays.
        let all = items.tests.iter().chain(&items.modules).rev();
        items.by_path = all.map(|it| (it.path.clone(), it.clone())).collect();
        items
    }

    pub fn get(&self, path: &str) -> Option<&CrateItem> {
        self.by_path.get(path)
    }

    /// Gives `test` the place of the function that is it or makes it, else of the module that holds it. Returns that.
    pub fn place(&self, test: &mut TestCase) -> Option<&CrateItem> {
        let outwards = successors(Some(&*test.name), |path| Some(path.rsplit_once("::")?.0));
        let origin = outwards.chain([""]).find_map(|path| self.get(path))?;
        test.file = Some(origin.file.clone());
        test.line = origin.test().map(|function| function.line);
        Some(origin)
    }

    /// Adds the module `module`, whose own modules have their files in `dir`.
    fn add_file(&mut self, file: &Path, module: &str, dir: &Path) {
        let is_use = |it: &&CrateItem| it.kind == CrateItemKind::File && it.file == file;
        if self.modules.iter().filter(is_use).count() > MOST_USES {
            return;
        }
        let Ok(Some(text)) = files::read_text(file) else {
            return;
        };
        let item = |path, kind| CrateItem {
            path,
            file: file.to_owned(),
            kind,
        };
        self.modules
            .push(item(module.to_owned(), CrateItemKind::File));
        // Many files have neither, and need not be parsed.
        if !regex!(r"(?-u:\b)mod\s|#\s*\[[^\]]*(?:test|quickcheck|apply)").is_match(&text) {
            return;
        }
        let outline = Outline::shared(Grammar::Rust, &text);
        if !outline.errors().is_empty() {
            self.unparsed.push(file.to_owned());
        }
        for (index, definition) in outline.definitions.iter().enumerate() {
            let path = || path_of(module, &outline, Some(index));
            if is_in_macro_rules(&outline, Some(index)) {
            } else if definition.kind == DefinitionKind::Module && definition.body.is_some() {
                self.modules.push(item(path(), CrateItemKind::InlineModule));
            } else if let Some(test) = TestFunction::of(&outline, definition) {
                self.tests.push(item(path(), CrateItemKind::Test(test)));
            }
        }
        self.add_declared_files(&outline, file, module, dir);
    }

    /// Follows each `mod name;`. It goes by tokens, to see those in a macro such as `cfg_if!` too.
    fn add_declared_files(&mut self, outline: &Outline, file: &Path, module: &str, dir: &Path) {
        let tokens = Vec::from_iter(outline.root().tokens());
        for (at, (keyword, name, end)) in tokens.iter().tuple_windows().enumerate() {
            if (keyword.text(), end.text()) != ("mod", ";") {
                continue;
            }
            let mut around = outline.outwards(outline.definition_at(name.span().start));
            let outer = around.find(|(_, it)| it.name_start != name.span().start);
            let outer = outer.map(|(index, _)| index);
            if is_in_macro_rules(outline, outer) {
                continue;
            }
            let folders = path_of("", outline, outer)
                .replace("r#", "")
                .replace("::", "/");
            let (dir, own_name) = (dir.join(folders), name.text().trim_start_matches("r#"));
            let path = join(&path_of(module, outline, outer), name.text());
            if let Some(given) = given_path(&tokens[..at]) {
                let base = outer.map_or(file.with_file_name(""), |_| dir);
                let file = files::normalize(&base.join(given));
                self.add_file(&file, &path, &file.with_file_name(""));
            } else {
                let own_dir = dir.join(own_name);
                let beside = Some(own_dir.with_extension("rs")).filter(|it| it.is_file());
                self.add_file(&beside.unwrap_or(own_dir.join("mod.rs")), &path, &own_dir);
            }
        }
    }
}

/// What stands there has its place wherever the macro is used.
fn is_in_macro_rules(outline: &Outline, index: Option<usize>) -> bool {
    (outline.outwards(index)).any(|(_, it)| outline.node(it.node).operator() == "macro_rules!")
}

/// The value of a `#[path]` on the item that the tokens `before` lead up to.
fn given_path<'t>(before: &[SyntaxNode<'t>]) -> Option<&'t str> {
    let own = (before.iter().rev()).take_while(|it| !matches!(it.text(), ";" | "{" | "}"));
    let mut backwards = own.tuple_windows();
    backwards.find_map(|(value, sign, key, bracket)| {
        ([bracket, key, sign].map(|it| it.text()) == ["[", "path", "="]).then(|| value.value())
    })
}

impl TestFunction {
    fn of(outline: &Outline, definition: &Definition) -> Option<Self> {
        let function =
            Some(outline.node(definition.node)).filter(|it| it.is(NodeKind::Function))?;
        let attributes = || definition.attributes.iter().map(|&id| outline.node(id));
        let names_a_test = |attribute| {
            let label = CallChain::of(attribute).label;
            label.contains("test") || label.contains("quickcheck")
        };
        if definition.kind != DefinitionKind::Test && !attributes().any(names_a_test) {
            return None;
        }
        let parameters = function
            .field(Field::Parameters)
            .into_iter()
            .flat_map(SyntaxNode::parts);
        let mut all = attributes().chain(parameters.filter(|it| it.is(NodeKind::Attribute)));
        Some(Self {
            line: definition.line.try_into().ok()?,
            has_cases: all.any(|it| CallChain::of(it).fits(CASE_MAKERS)),
            ignored: attributes().find_map(reason_to_ignore),
        })
    }
}

/// Reads `#[ignore = "why"]`, also inside `cfg_attr`.
fn reason_to_ignore(attribute: SyntaxNode) -> Option<String> {
    CallChain::of(attribute)
        .fits("ignore cfg_attr")
        .then_some(())?;
    let mut rest = attribute.tokens().skip_while(|it| it.text() != "ignore");
    rest.next()?;
    let reason = rest.nth(1).filter(|it| it.is(NodeKind::Text));
    Some(reason.map_or("", SyntaxNode::value).to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;

    use super::*;

    /// The first of `files` is the crate's root.
    fn items(files: &[(&str, &str)]) -> CrateItems {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let file = folder.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
        }
        CrateItems::of(&folder.path().join(files[0].0))
    }

    fn paths(items: &[CrateItem]) -> Vec<&str> {
        items.iter().map(|item| &*item.path).collect()
    }

    #[test]
    fn braces_and_keywords_in_text_are_not_code() {
        let found = items(&[(
            "lib.rs",
            "fn total() { ('{', \"\\\"{\", r#\"\"{\"#); }\n/* /* */ mod no { #[test] fn no() {} */\n\
             macro_rules! make { () => { #[test] fn made() {} } }\n\
             mod tests {\n#[test]\n#[ignore = \"]\"]\nfn pays() {}\n#[rstest] fn each(#[values(1, 2)] n: u8) {} }",
        )]);
        assert_eq!(paths(&found.tests), ["tests::pays", "tests::each"]);
        let [pays, each] = [0, 1].map(|at| found.tests[at].test().unwrap());
        assert_eq!(
            (pays.line, pays.ignored.as_deref(), pays.has_cases),
            (7, Some("]"), false)
        );
        assert!(each.has_cases && each.ignored.is_none() && found.unparsed.is_empty());
    }

    #[test]
    fn modules_are_followed_to_their_files() {
        let test = "#[test] fn t() {}";
        let found = items(&[
            (
                "lib.rs",
                "pub mod a; mod inline { mod r#type; }\ncfg_if! { if #[cfg(unix)] { #[path = \"sys/unix.rs\"] pub mod sys; } }",
            ),
            ("a.rs", "mod b; #[path = \"c.rs\"] #[cfg(test)] mod named;"),
            ("a/b/mod.rs", test),
            ("c.rs", test),
            ("inline/type.rs", test),
            ("sys/unix.rs", "#[test] fn t() {} fn ("),
        ]);
        assert_eq!(
            paths(&found.tests),
            ["a::b::t", "a::named::t", "inline::r#type::t", "sys::t"]
        );
        assert!(matches!(&found.unparsed[..], [only] if only.ends_with("sys/unix.rs")));
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_text_has_items(text in r##"(fn |mod |lib;|#\[test\]|#\[path="lib.rs"\]|r|#|\[|\]|"|'|\\|é|\{|\}|;|/\*|\n| ){0,40}"##) {
            prop_assert_eq!(&items(&[("lib.rs", &text)]).modules[0].path, "");
        }
    }
}
