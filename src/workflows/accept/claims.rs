//! Which criteria a test says that it covers: by its name, or by a `Maps to:` comment above it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::PathBuf;

use super::comments::MappingComments;
use crate::base::files;
use crate::runners::TestCase;

pub struct Claims {
    /// Each spelling of an ID, with the positions of its items.
    spellings: HashMap<String, Vec<usize>>,
    /// Of the spellings, in bytes.
    lengths: BTreeSet<usize>,
    comments: HashMap<PathBuf, MappingComments>,
}

/// `text` in the form in which IDs are compared: `te_1` is `TE-1`.
pub fn normalized(text: &str) -> String {
    text.to_lowercase().replace(['_', '‐', '‑'], "-")
}

impl Claims {
    pub fn new<'a>(ids: impl Iterator<Item = Option<&'a str>>) -> Self {
        let mut spellings = HashMap::<_, Vec<_>>::new();
        for (item, id) in ids.enumerate() {
            let Some(id) = id.map(normalized) else {
                continue;
            };
            // A function's name cannot hold a dot.
            for spelling in BTreeSet::from([id.replace('.', "-"), id]) {
                spellings.entry(spelling).or_default().push(item);
            }
        }
        Self {
            lengths: spellings.keys().map(String::len).collect(),
            spellings,
            comments: HashMap::new(),
        }
    }

    /// The positions of the items that `test` belongs to.
    pub fn of(&mut self, test: &TestCase) -> BTreeSet<usize> {
        let mut texts = vec![test.name.clone()];
        if let Some(file) = test.file.as_ref().filter(|_| !test.outside_tests) {
            let comments = (self.comments.entry(file.clone()))
                .or_insert_with(|| MappingComments::of(file, &files::text_or_empty(file)));
            texts.extend_from_slice(comments.above(test));
        }
        texts.iter().flat_map(|text| self.named_in(text)).collect()
    }

    /// It looks up the words of `text`, so it takes no longer for a longer plan.
    fn named_in(&self, text: &str) -> Vec<usize> {
        let text = normalized(text);
        let (mut items, mut covered) = (Vec::new(), 0);
        for (start, _) in text.char_indices() {
            let longest = self.lengths.iter().rev().find_map(|length| {
                let span = start..start + length;
                let word = text.get(span.clone()).filter(|_| is_word(&text, &span))?;
                Some((span.end, self.spellings.get(word)?))
            });
            // `UI-TE-1` is not also `TE-1`, if the plan has both.
            if let Some((end, named)) = longest.filter(|(end, _)| *end > covered) {
                items.extend(named);
                covered = end;
            }
        }
        items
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
