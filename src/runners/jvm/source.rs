//! The classes and test methods of a source file. Java is parsed; Kotlin, Groovy and Scala go by a pattern.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use regex::regex;

use crate::base::files;
use crate::source::outline::{DefinitionKind, Field, Grammar, NodeKind, Outline};

pub struct JvmSource {
    file: PathBuf,
    pub text: String,
    declared: OnceCell<JvmDeclarations>,
}

#[derive(Default)]
struct JvmDeclarations {
    /// The outermost ones, with their package.
    classes: Vec<String>,
    /// The line of each method that returns nothing.
    methods: HashMap<String, usize>,
}

impl JvmSource {
    /// It is parsed when it is first asked about.
    pub fn read(file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            text: files::text_or_empty(file),
            declared: OnceCell::new(),
        }
    }

    /// The outermost ones, with their package.
    pub fn classes(&self) -> &[String] {
        &self.declared().classes
    }

    /// Whether `class`, which is called `name` within its package, is one of [`Self::classes`].
    pub fn declares(&self, class: &str, name: &str) -> bool {
        let may_declare = self.text.contains(name) || self.file.file_stem() == Some(name.as_ref());
        may_declare && self.classes().iter().any(|own| own == class)
    }

    /// The line that declares `method`.
    pub fn declaration(&self, method: &str) -> Option<u32> {
        (*self.declared().methods.get(method)?).try_into().ok()
    }

    fn declared(&self) -> &JvmDeclarations {
        self.declared.get_or_init(|| {
            let outline = Grammar::of(&self.file).map(|it| Outline::shared(it, &self.text));
            let (package, mut declared) = match outline.filter(|it| it.errors().is_empty()) {
                Some(outline) => parsed(&outline),
                None => by_pattern(&self.text),
            };
            // Java's public class has the name of its file, whatever a pattern made of it.
            let stem = self
                .file
                .file_stem()
                .unwrap_or_default()
                .display()
                .to_string();
            let is_named =
                self.text.contains(&format!("class {stem}")) && Grammar::of(&self.file).is_some();
            if declared.classes.is_empty() || (is_named && !declared.classes.contains(&stem)) {
                declared.classes.push(stem);
            }
            if let Some(package) = package {
                (declared.classes.iter_mut())
                    .for_each(|class| *class = format!("{package}.{class}"));
            }
            declared
        })
    }
}

/// The package, and what is declared without it.
fn parsed(outline: &Outline) -> (Option<String>, JvmDeclarations) {
    let package = outline.root().parts().find(|it| it.operator() == "package");
    let package = package.and_then(|it| it.parts().last());
    let mut declared = JvmDeclarations::default();
    for definition in &outline.definitions {
        let node = outline.node(definition.node);
        let is_class = || {
            node.children()
                .any(|it| matches!(it.text(), "class" | "record"))
        };
        let is_void = || {
            node.field(Field::Type)
                .is_some_and(|it| it.text() == "void")
        };
        if definition.kind == DefinitionKind::Class && definition.parent.is_none() && is_class() {
            declared.classes.push(definition.name.clone());
        } else if node.is(NodeKind::Function) && is_void() {
            (declared.methods.entry(definition.name.clone())).or_insert(definition.line);
        }
    }
    let package = package.map(|name| name.tokens().map(|it| it.text()).collect());
    (package, declared)
}

fn by_pattern(text: &str) -> (Option<String>, JvmDeclarations) {
    let package = regex!(r"(?m)^package\s+([\w.`]+)").captures(text);
    let class = regex!(r"(?m)^(?:[a-z]+ |@\w+(?:\(.*\))? )*(?:class|object) (\w+)");
    let method = regex!(r#"(?:void|fun|def) +(?:`([^`]+)`|"([^"]+)"|([\w$]+)) *\("#);
    let mut declared = JvmDeclarations::default();
    (declared.classes).extend(class.captures_iter(text).map(|found| found[1].to_owned()));
    for (line, code) in (1..).zip(text.lines()) {
        for (_, [name]) in method.captures_iter(code).map(|found| found.extract()) {
            declared.methods.entry(name.to_owned()).or_insert(line);
        }
    }
    (package.map(|found| found[1].replace('`', "")), declared)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(file: &str, text: &str) -> JvmSource {
        JvmSource {
            text: text.to_owned(),
            ..JvmSource::read(Path::new(file))
        }
    }

    #[test]
    fn java_in_comments_and_text_blocks_declares_nothing() {
        let text = "/*\npackage old;\nclass Gone {}\n*/\npackage a.shop;\n  class CartTest {\n// void gone() {}\n\
            String s = \"\"\"\nclass Sample { void adds() {} }\n\"\"\";\n@Test void\nadds() {}\nclass Inner {} }\nclass Other {}";
        let source = source("CartTest.java", text);
        assert_eq!(source.classes(), ["a.shop.CartTest", "a.shop.Other"]);
        assert_eq!(
            ["adds", "gone"].map(|it| source.declaration(it)),
            [Some(12), None]
        );
    }

    #[test]
    fn what_has_no_outline_keeps_its_class() {
        let broken = source(
            "CartTest.java",
            "package a;\nclass Other {}\n  class CartTest { ((",
        );
        assert_eq!(broken.classes(), ["a.Other", "a.CartTest"]);
        let kotlin = source(
            "Tests.kt",
            "package a.`in`\nclass Cart {\n  @Test fun `adds up`() {}\n}",
        );
        assert_eq!(kotlin.classes(), ["a.in.Cart"]);
        assert_eq!(kotlin.declaration("adds up"), Some(3));
    }
}
