//! The checkbox items of a Markdown plan: reading them, and ticking them in place.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::claims::normalized;
use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{BlockKind, Markdown, MarkdownBlock, Section, inline};
use crate::base::text::plain_spaces;
use crate::workflows::verdict::{Criterion, CriterionStatus};

const HEADINGS: [&str; 2] = ["testexpectation", "acceptance"];

/// A list item's line, up to the end of its box. A link such as `[1](url)` is no box.
static BOX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\s>]*\S+\s+\[[^\]]?\](?:[^(\[]|$)").expect("it is valid"));

/// The first word of an item, with the marks around it.
static FIRST_WORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[*_`\[(]*([A-Za-z][A-Za-z0-9]*(?:[-_.‐‑][A-Za-z0-9]+)*)([*_`\]):.]*)")
        .expect("it is valid")
});

#[derive(Debug)]
pub struct Checklist {
    path: PathBuf,
    bytes: Vec<u8>,
    pub items: Vec<Item>,
}

#[derive(Debug)]
pub struct Item {
    pub id: Option<String>,
    pub text: String,
    line: usize,
}

impl Checklist {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let bytes = files::read_bytes(path, files::TEXT_LIMIT)?.ok_or_else(|| {
            InputError::new(path, "does not exist", "Give --plan a Markdown file.")
        })?;
        let text = plain_spaces(&files::decode_strictly(path, &bytes)?);
        // After a closing fence, a tab would keep it open.
        let text = Vec::from_iter(text.lines().map(str::trim_end)).join("\n");
        let document = Markdown::parse(&text);
        if let Some(unclosed) = &document.unclosed
            && unclosed.hidden.lines().any(|line| BOX.is_match(line))
        {
            let cause = "a code fence or comment is never closed, and hides checkboxes";
            return Err(InputError::new(path, cause, "Close it.").at_line(unclosed.line));
        }
        let checklist = Self {
            path: path.to_owned(),
            items: items(&document, &text),
            bytes,
        };
        checklist.validate()?;
        Ok(checklist)
    }

    fn validate(&self) -> Result<(), InputError> {
        if self.items.is_empty() {
            return Err(InputError::new(
                &self.path,
                "has no criteria",
                "Write each as `- [ ] TE-1: ...`, under the `Test Expectations` or `Acceptance` heading if there is one.",
            ));
        }
        let mut seen = BTreeMap::new();
        for item in &self.items {
            if let Some(id) = &item.id
                && let Some(first) = seen.insert(normalized(id), item.line)
            {
                let cause = format!("the ID {id} is repeated from line {first}");
                let error = InputError::new(&self.path, cause, "Give each criterion its own.");
                return Err(error.at_line(item.line));
            }
        }
        Ok(())
    }

    /// Checks the boxes of the passed `criteria`, and returns how many that changed.
    ///
    /// The file is read afresh, so edits made since are kept. A criterion that they reworded is left alone.
    pub fn tick(&self, criteria: &[Criterion]) -> Result<usize, InputError> {
        let mut now = Self::read(&self.path)?;
        let passed: BTreeSet<_> = (criteria.iter())
            .filter(|criterion| criterion.status == CriterionStatus::Passed)
            .map(|criterion| (&criterion.id, &criterion.text))
            .collect();
        let lines = (now.items.iter())
            .filter(|item| passed.contains(&(&item.id, &item.text)))
            .map(|item| item.line)
            .collect();
        let blanks = empty_boxes(&now.bytes, &lines);
        for blank in blanks.iter().rev() {
            now.bytes.splice(blank.clone(), *b"x");
        }
        if !blanks.is_empty() {
            files::write_whole(&self.path, &now.bytes)?;
        }
        Ok(blanks.len())
    }
}

fn items(document: &Markdown, text: &str) -> Vec<Item> {
    let is_about_criteria = |section: &Section| {
        let title = inline::key(section.title);
        HEADINGS.iter().any(|heading| title.contains(heading))
    };
    let mut sections: Vec<_> = document.sections().filter(is_about_criteria).collect();
    // A title that merely mentions acceptance yields to a section of that name.
    if sections.iter().any(|section| section.level > 1) {
        sections.retain(|section| {
            section.level > 1 || section.is("Acceptance") || section.is("Acceptance Criteria")
        });
    }
    if sections.is_empty() {
        sections.push(Section::untitled(&document.blocks));
    }
    let lines: Vec<&str> = text.lines().collect();
    let is_checkbox = |block: &MarkdownBlock| {
        matches!(block.kind, BlockKind::Item { .. })
            && (lines.get(block.line - 1)).is_some_and(|line| BOX.is_match(line))
    };
    let mut items = BTreeMap::new();
    for Section { blocks, .. } in sections {
        for (at, block) in (blocks.iter().enumerate()).filter(|(_, block)| is_checkbox(block)) {
            items.insert(block.line, Item::new(block, &blocks[at + 1..]));
        }
    }
    items.into_values().collect()
}

impl Item {
    fn new(block: &MarkdownBlock, following: &[MarkdownBlock]) -> Self {
        // The parser takes off the usual boxes, and leaves those such as `[-]`.
        let first = (block.text.strip_prefix('['))
            .and_then(|rest| rest.split_once(']'))
            .filter(|(mark, _)| mark.chars().count() < 2)
            .map_or(&*block.text, |(_, rest)| rest.trim_start());
        let wrapped = following.iter().map_while(|next| match next.kind {
            BlockKind::Line { continues, .. } if continues => Some(&*next.text),
            _ => None,
        });
        let whole = Vec::from_iter([first].into_iter().chain(wrapped)).join(" ");
        let (id, text) = split_id(&whole).unzip();
        Self {
            id: id.map(str::to_owned),
            text: text.unwrap_or(&whole).to_owned(),
            line: block.line,
        }
    }
}

/// `TE-1`, `M24` and `AC-2.1a` are IDs. `OAuth2` is a word, unless it is set off as an ID would be.
fn split_id(item: &str) -> Option<(&str, &str)> {
    let (whole, [word, marks]) = FIRST_WORD.captures(item)?.extract();
    let stem = (word.strip_suffix(|c: char| c.is_ascii_lowercase())).unwrap_or(word);
    let is_id = stem.ends_with(|c: char| c.is_ascii_digit())
        && (!marks.is_empty()
            || stem.contains(['-', '_'])
            || !stem.contains(|c: char| c.is_ascii_lowercase()));
    let text = item[whole.len()..]
        .trim_start_matches(|c: char| c.is_whitespace() || c == ':' || inline::is_dash(c));
    is_id.then_some((word, text))
}

/// Where in `bytes` the box on each of `lines` has its space, in any encoding that a plan may have.
fn empty_boxes(bytes: &[u8], lines: &BTreeSet<usize>) -> Vec<Range<usize>> {
    let (width, low) = match bytes {
        [0xFF, 0xFE, ..] => (2, 0),
        [0xFE, 0xFF, ..] => (2, 1),
        _ => (1, 0),
    };
    let is_narrow = |unit: &[u8]| width == 1 || unit[1 - low] == 0;
    let units: Vec<u8> = (bytes.chunks_exact(width))
        .map(|unit| if is_narrow(unit) { unit[low] } else { b'?' })
        .collect();
    let (mut offsets, mut line, mut is_past_box) = (Vec::new(), 1, false);
    for at in 0..units.len() {
        match units[at..] {
            [b'\r', b'\n', ..] => {}
            [b'\r' | b'\n', ..] => (line, is_past_box) = (line + 1, false),
            [b'[', ref rest @ ..] if !is_past_box => {
                is_past_box = true;
                // A non-breaking space takes two bytes in UTF-8.
                let length = match rest {
                    [b' ' | 0xA0, b']', ..] => 1,
                    [0xC2, 0xA0, b']', ..] if width == 1 => 2,
                    _ => continue,
                };
                let start = (at + 1) * width + low;
                offsets.extend(lines.contains(&line).then_some(start..start + length));
            }
            _ => {}
        }
    }
    offsets
}
