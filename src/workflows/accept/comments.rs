//! The `Maps to:` comments of one test file, each with the lines that it stands above.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use regex::regex;

use crate::base::markdown::inline;
use crate::runners::TestCase;
use crate::source::outline::{Definition, DefinitionKind, Grammar, NodeKind, Outline};

const MARKER: &str = "maps to:";

#[derive(Default)]
pub struct MappingComments {
    /// What follows each marker, by the lines on which the test below it may be said to start.
    lists: HashMap<usize, Vec<String>>,
    /// The lines that declare each name, in lower case, for the runners that give no line.
    declarations: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum LineRole {
    Blank,
    Comment,
    /// It comes before the name or title of a test, as an attribute or a table of cases does.
    Head,
    Code,
}

impl MappingComments {
    pub fn of(file: &Path, text: &str) -> Self {
        if !text.to_lowercase().contains(MARKER) {
            return Self::default();
        }
        let (roles, declared) = match Grammar::of(file).map(|it| Outline::parse(it, text)) {
            Some(outline) => (parsed_roles(&outline, text), parsed_names(&outline)),
            None => (likely_roles(text), likely_names(text)),
        };
        let declared = declared
            .into_iter()
            .map(|(name, line)| (name.to_lowercase(), line));
        Self {
            lists: lists(text, &roles),
            declarations: declared.unique().into_group_map(),
        }
    }

    /// What follows each `Maps to:` in the comments above `test`.
    pub fn above(&self, test: &TestCase) -> &[String] {
        let line =
            (test.line.map(|line| line as usize)).or_else(|| self.only_declaration(&test.name));
        line.and_then(|line| self.lists.get(&line))
            .map_or(&[], Vec::as_slice)
    }

    fn only_declaration(&self, name: &str) -> Option<usize> {
        let title = name.rsplit(" > ").next()?.to_lowercase();
        let function = title
            .split(['[', '/', '('])
            .next()?
            .rsplit([':', '.', '#'])
            .next()?;
        let lines = (self.declarations.get(&title)).or_else(|| self.declarations.get(function))?;
        lines.iter().copied().exactly_one().ok()
    }
}

/// `roles` has one entry for each line of `text`.
fn lists(text: &str, roles: &[LineRole]) -> HashMap<usize, Vec<String>> {
    let commented_out = regex!(
        r"^\s*(?://|#)\s*(?:(?:it|test)(?:\.\w+)*\(|(?:async )?def test|func Test|@Test\b|#\[test\])"
    );
    let (mut lists, mut pending) = (HashMap::new(), Vec::new());
    // What is left of `pending` after a blank line. Anything further up may belong to a test that is gone.
    let mut nearest = None;
    let mut previous = LineRole::Blank;
    for ((number, line), &role) in (1..).zip(text.lines()).zip(roles) {
        match role {
            LineRole::Blank => pending = Vec::from_iter(nearest.clone()),
            LineRole::Comment => {
                if previous == LineRole::Blank || commented_out.is_match(line) {
                    pending.clear();
                }
                let lower = line.to_lowercase();
                let list = (lower.split_once(MARKER)).map(|(_, list)| inline::without_asides(list));
                pending.extend(list.clone());
                nearest = list.filter(|_| !line.trim_end().ends_with("*/"));
            }
            LineRole::Head | LineRole::Code => {
                lists.extend((!pending.is_empty()).then(|| (number, pending.clone())));
                pending.retain(|_| role == LineRole::Head);
                nearest = None;
            }
        }
        previous = role;
    }
    lists
}

fn parsed_roles(outline: &Outline, text: &str) -> Vec<LineRole> {
    // Lines count from 1.
    let mut roles = vec![LineRole::Blank; text.lines().count() + 2];
    for comment in outline.comments() {
        roles[outline.lines(comment)].fill(LineRole::Comment);
    }
    for token in outline.root().tokens() {
        roles[outline.lines(&token.span())].fill(LineRole::Code);
    }
    for definition in outline
        .definitions
        .iter()
        .filter(|it| may_be_test(outline, it))
    {
        let head = outline.line(definition.span.start)..last_line_of_head(outline, definition);
        let lines = roles.get_mut(head).into_iter().flatten();
        (lines.filter(|role| **role != LineRole::Comment)).for_each(|role| *role = LineRole::Head);
    }
    roles.split_off(1)
}

/// A runner may take a function for a test by settings of the project's own.
fn may_be_test(outline: &Outline, definition: &Definition) -> bool {
    definition.kind == DefinitionKind::Test || outline.node(definition.node).is(NodeKind::Function)
}

fn last_line_of_head(outline: &Outline, definition: &Definition) -> usize {
    let is_call = !outline.node(definition.node).is(NodeKind::Function);
    let function = definition.body.and_then(|body| outline.node(body).parent());
    function
        .filter(|_| is_call)
        .map_or(definition.line, |it| it.line())
}

/// Tests and functions, and the strings that may be the title of a test which the project's own function declares.
fn parsed_names(outline: &Outline) -> Vec<(String, usize)> {
    let defined = outline
        .definitions
        .iter()
        .filter(|it| may_be_test(outline, it));
    let defined = defined.into_group_map_by(|it| &*it.name);
    let arguments = outline
        .root()
        .descendants()
        .filter(|it| it.is(NodeKind::Arguments));
    let titles = (arguments.filter_map(|it| it.parts().next()))
        .filter(|it| it.is(NodeKind::Text) && !defined.contains_key(it.value()))
        .map(|it| (it.value().to_owned(), it.line()));
    let defined = defined
        .values()
        .flatten()
        .map(|it| (it.name.clone(), it.line));
    defined.chain(titles).collect()
}

/// For a language with no grammar, by how each line starts.
fn likely_roles(text: &str) -> Vec<LineRole> {
    let attribute_or_comment = regex!(
        r"(?mx) ^[\ \t]* (?:
            ( (?:@|\#?\[) (?: .*[(\[]\n (?s:.*?) ^[\ \t]*[)\]]+ | [^{\n]* ) $ )
          | (?://|\#).* | /\*(?s:.*?)\*/ )"
    );
    let role = |line: &str| match line.trim() {
        "" => LineRole::Blank,
        _ => LineRole::Code,
    };
    let mut roles = Vec::from_iter(text.lines().map(role));
    let (mut line, mut counted) = (0, 0);
    for found in attribute_or_comment.captures_iter(text) {
        let whole = found.get_match();
        line += text[counted..whole.start()].matches('\n').count();
        counted = whole.start();
        let role = found.get(1).map_or(LineRole::Comment, |_| LineRole::Head);
        roles[line..line + whole.as_str().lines().count()].fill(role);
    }
    roles
}

fn likely_names(text: &str) -> Vec<(String, usize)> {
    let name = regex!(r#""([^"]+)"|'([^']+)'|`([^`]+)`| (\w+)\("#);
    let in_line = |(number, line)| {
        (name.captures_iter(line)).map(move |found| (found.extract::<1>().1[0].to_owned(), number))
    };
    (1..).zip(text.lines()).flat_map(in_line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The lists above the test `adds`, whose runner gives this `line`.
    fn above(file: &str, text: &str, line: Option<u32>) -> String {
        let test = TestCase {
            name: "adds".to_owned(),
            line,
            ..TestCase::default()
        };
        MappingComments::of(Path::new(file), text)
            .above(&test)
            .concat()
    }

    #[test]
    fn a_comment_reaches_its_test_past_attributes_and_tables() {
        for (file, text, line) in [
            (
                "a.py",
                "# Maps to: A1\n@mark.parametrize('a', [\n    ')',\n    '(('])\ndef adds(a): pass",
                5,
            ),
            (
                "a.js",
                "// Maps to: A1\nit.each([\n  1,\n])('adds', () => {});",
                4,
            ),
            (
                "a.jsx",
                "a(<p>image/*</p>);\n/* Maps to: A1\n\n*/\nit('adds', () => a('adds'));",
                5,
            ),
            ("a.js", "// Maps to: A1\n\nownTest('adds', f);", 3),
            (
                "a.rs",
                "#[test]\n/// Maps to: A1\n#[ignore = \"(\"]\nfn adds() {}",
                4,
            ),
            (
                "a.php",
                "<?php class A {\n# Maps to: A1\n#[Test]\nfunction adds() {} }",
                4,
            ),
            (
                "A.kt",
                "/**\n * Maps to: A1\n */\n@Source(\n  1,\n)\nfun adds() {}",
                7,
            ),
            ("A.cs", "// Maps to: A1\n[Fact]\npublic void Adds() {}", 3),
        ] {
            assert_eq!(above(file, text, Some(line)), " a1", "{text}");
            assert_eq!(above(file, text, None), " a1", "{text}");
        }
    }

    #[test]
    fn what_only_looks_like_a_comment_above_the_test_is_none() {
        for (file, text, line) in [
            ("a.py", "text = '''\n# Maps to: A1'''\ndef adds(): pass", 3),
            (
                "a.js",
                "const text = `\n// Maps to: A1`;\nit('adds', f);",
                3,
            ),
            (
                "a.js",
                "// Maps to: A1\n// it('gone', f);\nit('adds', f);",
                3,
            ),
            ("a.js", "a(); // Maps to: A1\nit('adds', f);", 2),
            (
                "a.js",
                "// Maps to: A1\ndescribe('cart', () => {\n  it('adds', f);\n});",
                3,
            ),
            (
                "A.java",
                "class A {\n// Maps to: A1\n@Test void other() {}\n@Test void adds() {} }",
                4,
            ),
        ] {
            assert_eq!(above(file, text, Some(line)), "", "{text}");
        }
    }
}
