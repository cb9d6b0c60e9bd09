//! Which criteria a test says that it covers: by its name, or by a `Maps to:` comment above it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use crate::base::files;
use crate::base::markdown::inline;
use crate::runners::TestCase;

const MARKER: &str = "maps to:";

pub struct Claims {
    /// Each spelling of an ID, with the position of its item.
    spellings: Vec<(usize, String)>,
    /// The lines of test files; none for a file without the marker.
    sources: HashMap<PathBuf, Vec<String>>,
}

/// `text` in the form in which IDs are compared: `te_1` is `TE-1`.
pub fn normalized(text: &str) -> String {
    text.to_lowercase().replace(['_', '‐', '‑'], "-")
}

impl Claims {
    pub fn new<'a>(ids: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut spellings = Vec::new();
        for (item, id) in ids.enumerate() {
            let id = id.map(normalized);
            // A function's name cannot hold a dot.
            spellings.extend(id.iter().map(|id| (item, id.replace('.', "-"))));
            spellings.extend(id.filter(|id| id.contains('.')).map(|id| (item, id)));
        }
        Self {
            spellings,
            sources: HashMap::new(),
        }
    }

    /// The positions of the items that `test` belongs to.
    pub fn of(&mut self, test: &TestCase) -> BTreeSet<usize> {
        let mut texts = self.lists_above(test).unwrap_or_default();
        texts.push(test.name.clone());
        (texts.iter().flat_map(|text| self.named_in(text))).collect()
    }

    fn named_in(&self, text: &str) -> Vec<usize> {
        let text = normalized(text);
        let mut found: Vec<(usize, Range<usize>)> = Vec::new();
        for (item, id) in &self.spellings {
            let spans = text.match_indices(id).map(|(at, _)| at..at + id.len());
            found.extend((spans.filter(|span| is_word(&text, span))).map(|span| (*item, span)));
        }
        // `UI-TE-1` is not also `TE-1`, if the plan has both.
        let is_part = |span: &Range<usize>| {
            (found.iter()).any(|(_, other)| {
                other != span && other.start <= span.start && span.end <= other.end
            })
        };
        let whole = found.iter().filter(|(_, span)| !is_part(span));
        whole.map(|(item, _)| *item).collect()
    }

    /// What follows each `Maps to:` in the comments above `test`.
    fn lists_above(&mut self, test: &TestCase) -> Option<Vec<String>> {
        let file = test.file.as_ref().filter(|_| !test.outside_tests)?;
        let lines = self.sources.entry(file.clone()).or_insert_with(|| {
            let text = files::text_or_empty(file);
            let text = Some(text.to_lowercase()).filter(|text| text.contains(MARKER));
            (text.iter().flat_map(|text| text.lines().map(str::to_owned))).collect()
        });
        let at = match test.line {
            Some(line) => (line as usize).checked_sub(1)?,
            None => declaration(lines, &test.name.to_lowercase())?,
        };
        let list = |line: &str| Some(inline::without_asides(line.split_once(MARKER)?.1));
        Some(Vec::from_iter(
            comments(lines.get(..at)?).into_iter().filter_map(list),
        ))
    }
}

fn is_word(text: &str, span: &Range<usize>) -> bool {
    let (before, after) = (&text[..span.start], &text[span.end..]);
    // Go and JUnit glue the prefix on: `TestTE_1`.
    let before = before.strip_suffix("test").unwrap_or(before);
    let goes_on = after.strip_prefix('.').unwrap_or_default();
    !before.ends_with(char::is_alphanumeric)
        && !after.starts_with(char::is_alphanumeric)
        && !goes_on.starts_with(|c: char| c.is_ascii_digit())
}

/// The only line that declares the test `name`, where its runner does not say.
fn declaration(lines: &[String], name: &str) -> Option<usize> {
    let title = name.rsplit(" > ").next()?;
    let function = title.split(['[', '/', '(']).next()?;
    let function = function.rsplit([':', '.', '#']).next()?;
    let forms = [
        format!("'{title}'"),
        format!("\"{title}\""),
        format!("`{title}`"),
        format!(" {function}("),
    ];
    let declares = |line: &&String| forms.iter().any(|form| line.contains(form));
    let mut found = (lines.iter().enumerate()).filter(|(_, line)| declares(line));
    let (first, _) = found.next()?;
    found.next().is_none().then_some(first)
}

/// The comments at the end of `above`, read upwards past attributes and decorators.
fn comments(above: &[String]) -> Vec<&str> {
    let is_attribute = |line: &str| line.starts_with('@') || line.starts_with("#[");
    let is_comment = |line: &str| line.starts_with("//") || line.starts_with('#');
    let mut lines = above.iter().rev().map(|line| line.trim()).peekable();
    let mut comments = Vec::new();
    while let Some(line) = lines.next() {
        if is_attribute(line) {
            continue;
        } else if is_comment(line) {
            comments.push(line);
        } else if line.ends_with("*/") {
            let mut block = vec![line];
            while block.last().is_some_and(|line| !line.contains("/*"))
                && let Some(line) = lines.next()
            {
                block.push(line);
            }
            // After code, it is a remark on that code.
            if !block.last().is_some_and(|line| line.starts_with("/*")) {
                break;
            }
            comments.extend(block);
        } else if line.is_empty() && comments.is_empty() {
            // Anything further up may belong to a test that was commented out.
            if let Some(nearest) = lines.next_if(|line| is_comment(line) && !is_attribute(line)) {
                return vec![nearest];
            }
        } else if line.starts_with([')', ']']) {
            let unclosed = |line: &str| {
                line.matches([')', ']']).count().cast_signed()
                    - line.matches(['(', '[']).count().cast_signed()
            };
            let mut depth = unclosed(line);
            let opening = lines.find(|line| {
                depth += unclosed(line);
                depth <= 0
            });
            if !opening.is_some_and(is_attribute) {
                break;
            }
        } else {
            break;
        }
    }
    comments
}
