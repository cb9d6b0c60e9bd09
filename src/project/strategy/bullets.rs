//! The labelled bullets of one subsection of Run Prerequisites.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{LocalRun, Prerequisites, Restriction, cell, env_vars, fault, services};
use crate::base::error::InputError;
use crate::base::markdown::{self, BlockKind, MarkdownBlock, inline};
use crate::base::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Label {
    EnvVars,
    Services,
    Credentials,
    HowToStart,
    LocalRun,
}

/// The first spelling of each label is the documented one.
const LABELS: [(Label, &[&str]); 5] = [
    (
        Label::EnvVars,
        &[
            "Env vars",
            "env var",
            "env variables",
            "environment variables",
            "environment variable",
            "env",
        ],
    ),
    (Label::Services, &["Services", "service"]),
    (Label::Credentials, &["Credentials"]),
    (Label::HowToStart, &["How to start"]),
    (Label::LocalRun, &["Local run", "local runs", "run locally"]),
];

const LOCAL_RUNS: [(&str, LocalRun); 4] = [
    ("yes", LocalRun::Yes),
    ("ci-only", LocalRun::OnRequest(Restriction::CiOnly)),
    ("slow", LocalRun::OnRequest(Restriction::Slow)),
    ("flaky", LocalRun::OnRequest(Restriction::Flaky)),
];

/// A labelled bullet with the lines that belong to it.
pub struct Bullet<'a> {
    label: Label,
    pub head: &'a MarkdownBlock,
    value: &'a str,
    rest: Vec<&'a MarkdownBlock>,
}

/// A bullet's own value or one item under it, on one line.
pub struct BulletEntry {
    pub line: usize,
    pub text: String,
}

/// What stands before a line's colon or dash, or else in its leading bold text, and what follows.
fn split_label(text: &str) -> (&str, &str) {
    let bold = ["**", "__"]
        .iter()
        .find_map(|mark| text.strip_prefix(mark)?.split_once(mark));
    let (title, value) =
        match bold.filter(|(inside, _)| inline::split_remark(inside).1.is_none_or(str::is_empty)) {
            Some((title, value)) => (title, value.trim_start().trim_start_matches(':')),
            None => text
                .split_once([':', '：'])
                .filter(|(title, _)| known_label(title).is_some())
                .unwrap_or_else(|| {
                    let (title, value) = inline::split_remark(text);
                    (title, value.unwrap_or_default())
                }),
        };
    let value = value
        .strip_prefix(['*', '_', '`'])
        .filter(|rest| rest.starts_with(' '))
        .unwrap_or(value)
        .trim();
    let after_dash = value.trim_start_matches(inline::is_dash).strip_prefix(' ');
    (title, after_dash.unwrap_or(value).trim())
}

fn known_label(title: &str) -> Option<Label> {
    let key = inline::key(&inline::without_asides(title));
    let key = key.strip_prefix("required").unwrap_or(&key);
    let is_spelled = |spellings: &[&str]| spellings.iter().any(|it| inline::key(it) == key);
    (LABELS.iter()).find_map(|(label, spellings)| is_spelled(spellings).then_some(*label))
}

pub fn has_label(block: &MarkdownBlock) -> bool {
    label(block).is_some()
}

fn label(block: &MarkdownBlock) -> Option<(Label, &str)> {
    // Prose that starts with a quoted label is about the label.
    let is_mention = matches!(block.kind, BlockKind::Line { .. }) && block.text.starts_with('`');
    let (title, value) = split_label(&block.text);
    let label = known_label(title).filter(|_| !is_mention && block.kind != BlockKind::Code)?;
    Some((label, value))
}

pub fn bullets(blocks: &[MarkdownBlock]) -> Result<Vec<Bullet<'_>>, InputError> {
    let mut bullets: Vec<Bullet> = Vec::new();
    let mut is_open = false;
    for block in blocks {
        let open = bullets
            .last_mut()
            .filter(|bullet| is_open && bullet.takes(block));
        let is_nested_item = open.is_some() && block.text.starts_with('`');
        match (label(block).filter(|_| !is_nested_item), open) {
            (Some((label, value)), _) => {
                is_open = true;
                bullets.push(Bullet {
                    label,
                    head: block,
                    value,
                    rest: Vec::new(),
                });
            }
            (None, Some(bullet)) => bullet.rest.push(block),
            (None, None) => {
                is_open = false;
                check_is_no_prerequisite(block)?;
            }
        }
    }
    Ok(bullets)
}

/// Notes are welcome among the bullets, but not a prerequisite in a form that would be passed over.
fn check_is_no_prerequisite(block: &MarkdownBlock) -> Result<(), InputError> {
    let names = LABELS.map(|(_, spellings)| spellings[0]);
    let is_suspect = match markdown::TableRow::read(block) {
        Some(row) => row.cells.iter().any(|cell| known_label(cell).is_some()),
        None => {
            let is_bullet =
                matches!(block.kind, BlockKind::Item { .. }) || block.text.starts_with("**");
            is_bullet && resembles_prerequisite(&block.text, names)
        }
    };
    if is_suspect {
        return Err(fault(
            block.line,
            format!(
                "{} looks like a prerequisite, but is no bullet with a known label",
                cell::quoted(&block.text)
            ),
            format!(
                "Write `- **<label>:** <value>`, with one of `{}`.",
                names.join("`, `")
            ),
        ));
    }
    Ok(())
}

/// Whether a bullet has a label that is nearly one of `names`, lacks the colon after one, or is a stray variable.
fn resembles_prerequisite(bullet: &str, names: [&str; 5]) -> bool {
    const TELLTALES: [&str; 5] = ["env", "vars", "variable", "service", "local"];
    let (typed, value) = split_label(bullet);
    let title = typed.trim_matches(['*', '_', ':', ' ']).to_lowercase();
    if title.len() > 60 || cell::is_none(value) {
        false
    } else if env_vars::is_unmistakable(&inline::name(typed)) {
        true
    } else if value.is_empty() && !bullet.trim_end_matches('*').ends_with(':') {
        names
            .iter()
            .any(|name| title.starts_with(&name.to_lowercase()))
    } else {
        let is_short = title.split_whitespace().count() < 4;
        (is_short && TELLTALES.iter().any(|word| title.contains(word)))
            || text::closest(&title, names).is_some()
    }
}

impl Bullet<'_> {
    /// Whether `block`, which has no known label, is part of this bullet's value.
    fn takes(&self, block: &MarkdownBlock) -> bool {
        let is_bare_label = self.value.is_empty() && !block.text.starts_with("**");
        match (self.head.kind, block.kind) {
            (_, BlockKind::Heading { .. }) => false,
            (_, BlockKind::Code) => {
                (self.value.is_empty() && self.rest.is_empty()) || self.label == Label::HowToStart
            }
            (
                BlockKind::Item { indent: own },
                BlockKind::Item { indent } | BlockKind::Line { indent, .. },
            ) if indent > own + 1 => true,
            (BlockKind::Line { .. } | BlockKind::Heading { .. }, BlockKind::Item { .. }) => {
                self.value.is_empty()
            }
            (_, BlockKind::Item { .. }) => is_bare_label && !block.text.contains(": "),
            (_, BlockKind::Line { continues, .. }) => {
                (continues && !block.text.starts_with("**"))
                    || (is_bare_label && self.rest.is_empty())
            }
        }
    }

    /// The value and each item under it. A wrapped line, or an item nested deeper, joins the one above.
    fn entries(&self) -> Vec<BulletEntry> {
        let mut entries = vec![BulletEntry {
            line: self.head.line,
            text: self.value.to_owned(),
        }];
        let mut item_indent = None;
        for block in &self.rest {
            let joint = match block.kind {
                BlockKind::Item { indent } if indent > *item_indent.get_or_insert(indent) + 1 => {
                    Some(" — ")
                }
                BlockKind::Line {
                    continues: true, ..
                } => Some(" "),
                _ => None,
            };
            match (joint, entries.last_mut()) {
                (Some(joint), Some(above)) if !above.text.is_empty() => {
                    above.text.extend([joint, &block.text])
                }
                _ => entries.extend(block.text.lines().map(|text| BulletEntry {
                    line: block.line,
                    text: text.to_owned(),
                })),
            }
        }
        entries.retain(|entry| !entry.text.is_empty());
        entries
    }
}

pub fn combine(bullets: &[Bullet]) -> Result<Prerequisites, InputError> {
    let mut needs = Prerequisites::default();
    let mut seen = BTreeMap::new();
    for bullet in bullets {
        let line = bullet.head.line;
        let mut entries = bullet.entries();
        let whole = entries.iter().map(|entry| &entry.text).join("; ");
        match seen.insert(bullet.label, (line, whole.clone())) {
            Some((_, earlier)) if earlier == whole => continue,
            Some((first, _)) if !matches!(bullet.label, Label::Credentials | Label::HowToStart) => {
                let cause = format!("this location already has such a bullet, on line {first}");
                return Err(fault(
                    line,
                    cause,
                    "Join the two, or give this one its own `### <Location>`.",
                ));
            }
            _ => {}
        }
        entries.retain(|entry| !cell::is_none(&entry.text));
        match bullet.label {
            Label::EnvVars => needs.env_vars = env_vars::read(&entries)?,
            Label::Services => needs.services = services::read(&entries)?,
            Label::Credentials => {}
            Label::HowToStart => needs.how_to_start = (!entries.is_empty()).then_some(whole),
            Label::LocalRun => {
                needs.local_run = cell::choice(&whole, "Local run", &LOCAL_RUNS, line)?
            }
        }
    }
    Ok(needs)
}

impl BulletEntry {
    /// An open backtick or bracket would swallow the rest of the list.
    pub fn check_is_balanced(&self) -> Result<(), InputError> {
        if inline::is_balanced(&self.text) {
            return Ok(());
        }
        Err(fault(
            self.line,
            "a backtick or bracket is never closed",
            "Close it.",
        ))
    }
}
