//! The names of Python tests, in the forms in which people write them.

use std::path::Path;

use crate::model::target::{Placement, Target, TestName};
use crate::runners::TestCase;
use crate::source::outline::{DefinitionKind, Outline};

/// The dotted name under which `file` is imported from the folder above its packages.
pub fn module(file: &Path) -> Vec<String> {
    let packages = file
        .ancestors()
        .skip(1)
        .take_while(|dir| dir.join("__init__.py").is_file());
    let own = file.file_stem().filter(|stem| *stem != "__init__");
    let mut parts: Vec<String> = own
        .into_iter()
        .chain(packages.filter_map(Path::file_name))
        .map(|part| part.to_string_lossy().into_owned())
        .collect();
    parts.reverse();
    parts
}

/// A test's classes and function within its file, and its `[parameters]`.
#[derive(Debug, Default, PartialEq)]
pub struct Name {
    pub parts: Vec<String>,
    pub parameters: String,
}

impl Name {
    /// Reads `file.py::Class::test[1]`, `package.module.Class.test`, `test (module.Class)` or just `test`.
    fn parse(text: &str, file: &Path) -> Self {
        let file_name = file.file_name().unwrap_or_default().to_string_lossy();
        let after_file = text
            .split_once(&*file_name)
            .map(|(_, rest)| rest)
            .filter(|rest| rest.is_empty() || rest.starts_with([':', ' ']));
        let text = after_file.unwrap_or(text).trim();
        let (text, parameters) = text.split_at(
            text.find('[')
                .filter(|_| text.ends_with(']'))
                .unwrap_or(text.len()),
        );
        let text = match text
            .strip_suffix(')')
            .and_then(|text| text.split_once(" ("))
        {
            Some((test, class)) => format!(
                "{}.{test}",
                class.strip_suffix(&format!(".{test}")).unwrap_or(class)
            ),
            None => text.trim_start_matches("-k ").to_owned(),
        };
        let mut parts: Vec<String> = text
            .split([':', '.', '>', '#'])
            .map(str::trim)
            .filter(|part| !part.is_empty())
            .map(str::to_owned)
            .collect();
        let module = module(file).pop().unwrap_or_default();
        if let Some(at) = parts.iter().position(|part| *part == module) {
            // A function may be named like its module.
            let is_function = at + 1 == parts.len()
                && definitions(file)
                    .iter()
                    .any(|known| known.last() == Some(&module));
            parts.drain(..if is_function { at } else { at + 1 });
        }
        Self {
            parts,
            parameters: parameters.to_owned(),
        }
    }

    /// The test that `name` means in `file`, with the classes that it leaves out. Without parts, it means them all.
    pub fn of(name: &TestName, file: &Path, placement: Placement) -> Self {
        let by_selector = (name.selector.as_ref()).map(|selector| Self::parse(selector, file));
        let may_be_whole = by_selector.is_some() || placement == Placement::Documentation;
        let by_identity = || {
            let name = Self::parse(&name.identity, file);
            // A map may describe a test in words, and leave the selecting to its file.
            if may_be_whole && name.is_description() {
                Self::default()
            } else {
                name
            }
        };
        let mut name =
            (by_selector.filter(|name| !name.parts.is_empty())).unwrap_or_else(by_identity);
        let known = definitions(file)
            .into_iter()
            .filter(|known| known.ends_with(&name.parts));
        if let Some(known) = known
            .min_by_key(Vec::len)
            .filter(|_| !name.parts.is_empty())
        {
            name.parts = known;
        }
        name
    }

    fn is_description(&self) -> bool {
        let is_word = |part: &String| {
            part.contains(|c: char| !c.is_alphanumeric() && c != '_')
                || ["doctest", "doctests", "docstring"].contains(&part.as_str())
        };
        self.parts.iter().any(is_word)
    }
}

/// The classes and functions of `file`, each with those that enclose it.
fn definitions(file: &Path) -> Vec<Vec<String>> {
    let Some(outline) = Outline::read(file) else {
        return Vec::new();
    };
    let named = (outline.definitions.iter()).filter(|it| it.kind != DefinitionKind::Value);
    let path = |it| {
        outline
            .qualified_name(it)
            .into_iter()
            .map(str::to_owned)
            .collect()
    };
    named.map(path).collect()
}

pub fn belongs_to(test: &TestCase, target: &Target) -> bool {
    let is_documentation = |placement| placement == Placement::Documentation;
    let is_source = target.file.extension().is_some_and(|ending| ending == "py");
    if is_source && is_documentation(target.placement) && !is_documentation(test.placement) {
        return false;
    }
    target
        .test
        .as_ref()
        .filter(|_| is_source)
        .is_none_or(|wanted| {
            let wanted = Name::of(wanted, &target.file, target.placement);
            let ran = Name::parse(test.selector_or_name(), &target.file);
            ran.parts.starts_with(&wanted.parts)
                && (wanted.parameters.is_empty() || wanted.parameters == ran.parameters)
        })
}

/// Whether `file` is prose that may hold doctests.
pub fn is_text(file: &Path) -> bool {
    file.extension().is_some_and(|ending| {
        ["txt", "rst", "md", "doctest"]
            .iter()
            .any(|text| ending == *text)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_name_gets_its_class_whatever_the_strings_hold() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("test_pay.py");
        let source = "class TestPay:\n    sample = '''\ndef test_full(): pass\n'''\n    def test_full(self): pass\n";
        std::fs::write(&file, source).unwrap();
        let name = TestName {
            identity: "test_full".to_owned(),
            selector: None,
        };
        assert_eq!(
            Name::of(&name, &file, Placement::Separate).parts,
            ["TestPay", "test_full"]
        );
    }

    #[test]
    fn every_usual_spelling_names_the_same_test() {
        for text in [
            "tests/test_pay.py::TestPay::test_full",
            "TestPay::test_full",
            "TestPay.test_full",
            "TestPay > test_full",
            "tests.test_pay.TestPay.test_full",
            "test_full (tests.test_pay.TestPay)",
            "test_full (tests.test_pay.TestPay.test_full)",
        ] {
            let name = Name::parse(text, Path::new("/nowhere/tests/test_pay.py"));
            assert_eq!(name.parts, ["TestPay", "test_full"], "{text}");
        }
    }
}
