//! The modules, functions and documentation tests of a crate, read from its source.
//!
//! Macros are not expanded, so a crate may have more tests than are found here.

use std::path::{Path, PathBuf};

use crate::base::files;
use crate::runners::TestCase;

/// Modules nested deeper are taken for a cycle of `#[path]`s.
const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Outline {
    pub modules: Vec<Item>,
    pub functions: Vec<Item>,
    /// Each is named after the item that it documents, and placed at its opening fence.
    pub examples: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    /// From the crate's root, as in `pay::tests::refunds`.
    pub path: String,
    /// For a module, the file that holds its items.
    pub file: PathBuf,
    pub line: u32,
    pub attributes: Vec<String>,
}

impl Item {
    /// Whether it is a module with a file of its own, and so stands on no line.
    pub fn is_whole_file(&self) -> bool {
        self.line == 0
    }

    pub fn is_test(&self) -> bool {
        let names_test = |attribute: &String| {
            attribute
                .split('(')
                .next()
                .is_some_and(|name| name.contains("test") || name.contains("quickcheck"))
        };
        self.attributes.iter().any(names_test)
    }
}

/// Whether `path` is `outer` or lies in it.
pub fn is_within(path: &str, outer: &str) -> bool {
    outer.is_empty()
        || path
            .strip_prefix(outer)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with("::"))
}

fn join(outer: &str, name: &str) -> String {
    if outer.is_empty() {
        name.to_owned()
    } else {
        format!("{outer}::{name}")
    }
}

/// What a pair of braces encloses.
#[derive(Clone)]
struct Block {
    path: String,
    /// Where the files of its modules are.
    dir: PathBuf,
}

impl Outline {
    pub fn of(root: &Path) -> Self {
        let mut outline = Self::default();
        outline.add_file(root, "", true);
        outline
    }

    /// The function that is the test `name` or makes it, else the module that holds it.
    pub fn origin(&self, name: &str) -> Option<&Item> {
        let items = self
            .functions
            .iter()
            .filter(|function| function.is_test())
            .chain(&self.modules);
        items
            .filter(|item| is_within(name, &item.path))
            .min_by_key(|item| std::cmp::Reverse(item.path.len()))
    }

    /// Gives `test` the file and line of its origin, and returns that.
    pub fn place(&self, test: &mut TestCase) -> Option<&Item> {
        let origin = self.origin(&test.name)?;
        test.file = Some(origin.file.clone());
        test.line = origin.is_test().then_some(origin.line);
        Some(origin)
    }

    fn add_file(&mut self, file: &Path, path: &str, owns_folder: bool) {
        let is_known = || {
            self.modules
                .iter()
                .filter(|module| module.file == file && module.is_whole_file())
                .count()
                > DEEPEST
        };
        let Some(text) = files::read_text(file)
            .ok()
            .flatten()
            .filter(|_| !is_known())
        else {
            return;
        };
        self.modules.push(Item {
            path: path.to_owned(),
            file: file.to_owned(),
            line: 0,
            attributes: Vec::new(),
        });
        let dir = if owns_folder {
            file.with_file_name("")
        } else {
            file.with_extension("")
        };
        self.add_text(
            &text,
            file,
            Block {
                path: path.to_owned(),
                dir,
            },
        );
    }

    fn add_text(&mut self, text: &str, file: &Path, top: Block) {
        let tokens = tokens(text);
        let mut blocks: Vec<Block> = Vec::new();
        let mut opening: Option<Block> = None;
        let mut attributes: Vec<String> = Vec::new();
        let (mut fences, mut is_in_fence) = (Vec::new(), false);
        for (at, &(token, line)) in tokens.iter().enumerate() {
            let block = blocks.last().unwrap_or(&top);
            let ahead = |distance: usize| tokens.get(at + distance).map_or("", |(token, _)| *token);
            let item = |path: String, line, attributes| Item {
                path,
                file: file.to_owned(),
                line,
                attributes,
            };
            if let Some(prose) = token.strip_prefix("///").or(token.strip_prefix("//!")) {
                let is_fence =
                    prose.trim_start().starts_with("```") || prose.trim_start().starts_with("~~~");
                is_in_fence ^= is_fence;
                if is_fence && is_in_fence && token.starts_with("//!") {
                    self.examples
                        .push(item(block.path.clone(), line, Vec::new()));
                } else if is_fence && is_in_fence {
                    fences.push(line);
                }
                continue;
            }
            if let Some(attribute) = token.strip_prefix("#[") {
                attributes.push(attribute.trim_end_matches(']').trim().to_owned());
                continue;
            }
            let name = match token {
                "fn" | "mod" | "struct" | "enum" | "trait" | "union" | "type" => ahead(1),
                "const" | "static" if ahead(2) == ":" => ahead(1),
                "macro_rules" => ahead(2),
                "impl" if opening.is_none() => implemented_type(&tokens[at + 1..]),
                // A field or variant.
                _ if !fences.is_empty()
                    && ![
                        "pub", "crate", "super", "async", "unsafe", "const", "extern",
                    ]
                    .contains(&token) =>
                {
                    token
                }
                _ => "",
            };
            if is_word(name) {
                let path = join(&block.path, name);
                self.examples.extend(
                    fences
                        .drain(..)
                        .map(|line| item(path.clone(), line, Vec::new())),
                );
                is_in_fence = false;
                let (attributes, dir) = (
                    std::mem::take(&mut attributes),
                    block.dir.join(name.trim_start_matches("r#")),
                );
                match (token, ahead(2)) {
                    ("mod", ";") => {
                        let named = attributes.iter().find_map(|attribute| {
                            attribute.strip_prefix("path")?.split('"').nth(1)
                        });
                        let base = if blocks.is_empty() {
                            file.with_file_name("")
                        } else {
                            block.dir.clone()
                        };
                        let own_file = Some(dir.with_extension("rs"))
                            .filter(|file| named.is_none() && file.is_file());
                        let other = named.map_or(dir.join("mod.rs"), |named| {
                            files::normalize(&base.join(named))
                        });
                        self.add_file(
                            own_file.as_ref().unwrap_or(&other),
                            &path,
                            own_file.is_none(),
                        );
                    }
                    ("mod", _) => self.modules.push(item(path.clone(), line, attributes)),
                    ("fn", _) => self.functions.push(item(path.clone(), line, attributes)),
                    _ => {}
                }
                opening = Some(Block { path, dir });
            } else if token == "{" {
                blocks.push(opening.take().unwrap_or_else(|| block.clone()));
            } else if token == "}" || token == ";" {
                blocks.truncate(blocks.len().saturating_sub(usize::from(token == "}")));
                opening = None;
                attributes.clear();
            }
        }
    }
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphabetic() || c == '_') && !token.contains('"')
}

/// The type of the `impl` whose header starts with `tokens`.
fn implemented_type<'a>(tokens: &[(&'a str, u32)]) -> &'a str {
    let (mut depth, mut name) = (0, "");
    for &(token, _) in tokens
        .iter()
        .take_while(|(token, _)| !["{", ";", "where"].contains(token))
    {
        depth += i32::from(token == "<") - i32::from(token == ">");
        if depth == 0 && is_word(token) {
            name = token;
        }
    }
    name
}

/// Words, literals, attributes, documentation lines and single marks, each with its line.
fn tokens(text: &str) -> Vec<(&str, u32)> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1u32);
    while !rest.is_empty() {
        let (token, after) = rest
            .split_at_checked(if rest.starts_with("#[") {
                attribute_length(rest)
            } else {
                token_length(rest)
            })
            .unwrap_or((rest, ""));
        let is_comment = token.starts_with("/*")
            || (token.starts_with("//") && !token.starts_with("///") && !token.starts_with("//!"));
        if !is_comment && !token.trim().is_empty() {
            tokens.push((token, line));
        }
        line = token
            .matches('\n')
            .fold(line, |line, _| line.saturating_add(1));
        rest = after;
    }
    tokens
}

fn attribute_length(text: &str) -> usize {
    let (mut length, mut depth) = (1, 0);
    while let Some(rest) = text.get(length..).filter(|rest| !rest.is_empty()) {
        depth += i32::from(rest.starts_with('[')) - i32::from(rest.starts_with(']'));
        length += token_length(rest);
        if depth == 0 {
            break;
        }
    }
    length
}

fn token_length(text: &str) -> usize {
    let through = |from: usize, end: &str| {
        text.get(from..)
            .and_then(|rest| rest.find(end))
            .map_or(text.len(), |at| from + at + end.len())
    };
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let word = text.find(|c| !is_in_word(c)).unwrap_or(text.len());
    let hashes = text[word..]
        .bytes()
        .take_while(|byte| *byte == b'#')
        .count();
    let mut characters = text.chars();
    match (characters.next(), characters.next(), characters.next()) {
        (Some('/'), Some('/'), _) => through(0, "\n"),
        (Some('/'), Some('*'), _) => through(2, "*/"),
        _ if ["r", "br", "cr"].contains(&&text[..word])
            && text[word + hashes..].starts_with('"') =>
        {
            through(word + hashes + 1, &format!("\"{}", "#".repeat(hashes)))
        }
        (Some('r'), Some('#'), _) => 2 + text[2..].find(|c| !is_in_word(c)).unwrap_or(0),
        (Some('"'), ..) => {
            let mut is_escaped = true;
            let ends = |c| {
                !std::mem::replace(&mut is_escaped, false) && {
                    is_escaped = c == '\\';
                    c == '"'
                }
            };
            text.find(ends).map_or(text.len(), |at| at + 1)
        }
        (Some('\''), Some('\\'), _) => through(3, "'"),
        (Some('\''), Some(c), Some('\'')) => 2 + c.len_utf8(),
        (first, ..) => word.max(first.map_or(1, char::len_utf8)),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn outline(text: &str) -> Outline {
        let mut outline = Outline::default();
        outline.add_text(
            text,
            Path::new("/nowhere/lib.rs"),
            Block {
                path: String::new(),
                dir: "/nowhere".into(),
            },
        );
        outline
    }

    #[test]
    fn braces_and_keywords_in_text_are_not_code() {
        let found = outline(
            "impl<'a, T> From<T> for Cart<'a> {\n/// ```\n/// fn no() {\n/// ```\npub const fn total() { ('{', \"\\\"{\", r#\"\"{\"#); }\n}\n\
             // mod no {\nmod tests {\n#[test]\n#[ignore = \"]\"]\nfn pays() {} }",
        );
        let places = |items: &[Item]| {
            items
                .iter()
                .map(|item| format!("{} {}", item.path, item.line))
                .collect::<Vec<_>>()
        };
        assert_eq!(
            places(&found.functions),
            ["Cart::total 5", "tests::pays 11"]
        );
        assert_eq!(places(&found.examples), ["Cart::total 2"]);
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn any_text_has_an_outline(text in r##"(fn |mod |impl|r|#|\[|\]|"|'|\\|é|\{|\}|;|///|/\*|```|\n| ){0,40}"##) {
            prop_assert!(outline(&text).functions.len() <= text.matches("fn").count());
        }
    }
}
