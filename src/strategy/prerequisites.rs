//! Run Prerequisites: which bullets belong to which row, and what they say.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::{
    Fault, LocalRun, PREREQUISITES, Prerequisites, Restriction, Row, cell, env_vars, sections,
    services,
};
use crate::markdown::{self, Block, Document, Kind, inline};
use crate::{files, text};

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
struct Bullet<'a> {
    label: Label,
    head: &'a Block,
    value: &'a str,
    rest: Vec<&'a Block>,
}

/// A bullet's own value or one item under it, on one line.
pub struct Entry {
    pub line: usize,
    pub text: String,
}

/// Gives each row the prerequisites of its subsection.
pub fn attach(document: &Document, rows: &mut [Row]) -> Result<(), Fault> {
    let locations = Locations::of(rows);
    let mut found: BTreeMap<&PathBuf, Vec<Bullet>> = BTreeMap::new();
    let mut strays = Vec::new();
    for section in sections(document, PREREQUISITES) {
        let starts_subsection = |block: &Block| match block.kind {
            Kind::Heading { .. } => {
                label(block).is_none() || !locations.named_by(&block.text).is_empty()
            }
            Kind::Line { indent: 0, .. } => {
                block.text.starts_with("**") && !locations.named_by(&block.text).is_empty()
            }
            _ => false,
        };
        // Bullets under no heading can only be meant for the one location.
        let mut owners = locations.only();
        let mut owner_level = usize::MAX;
        for mut blocks in section.blocks.chunk_by(|_, next| !starts_subsection(next)) {
            if let Some((head, body)) = blocks
                .split_first()
                .filter(|(head, _)| starts_subsection(head))
            {
                let named = locations.named_by(&head.text);
                let level = if let Kind::Heading { level } = head.kind {
                    level
                } else {
                    usize::MAX
                };
                if !named.is_empty() || owners.is_empty() || level <= owner_level {
                    (owners, owner_level) = (named, level);
                }
                if owners.is_empty() {
                    strays.push((
                        head.line,
                        format!("{} is the `Location` of no row", cell::quoted(&head.text)),
                        body,
                    ));
                }
                blocks = body;
            } else if owners.is_empty() {
                let line = bullets(blocks)?
                    .first()
                    .map_or(section.line, |bullet| bullet.head.line);
                strays.push((
                    line,
                    "these prerequisites stand under no location's heading".to_owned(),
                    blocks,
                ));
            }
            for owner in &owners {
                found.entry(owner).or_default().extend(bullets(blocks)?);
            }
        }
    }
    // Once every row has its subsection, any other is left over from a row that is gone.
    if rows.iter().any(|row| !found.contains_key(&row.location)) {
        for (line, cause, blocks) in strays {
            if restricts(&bullets(blocks)?)? {
                return Err(Fault::new(
                    line,
                    cause,
                    "Head them with `### <Location>`, as Test Locations spells it.",
                ));
            }
        }
        check_none_is_misplaced(document, |title| {
            locations
                .named_by(title)
                .iter()
                .any(|path| !found.contains_key(path))
        })?;
    }
    let mut by_location = HashMap::new();
    for (location, bullets) in &found {
        by_location.insert(*location, combine(bullets)?);
    }
    for row in rows {
        row.prerequisites = by_location.get(&row.location).cloned().unwrap_or_default();
    }
    Ok(())
}

/// Catches a subsection that a mistyped heading, or one of the wrong level, has put outside Run Prerequisites.
fn check_none_is_misplaced(
    document: &Document,
    lacks_subsection: impl Fn(&str) -> bool,
) -> Result<(), Fault> {
    for section in document
        .sections()
        .filter(|section| section.level > 1 && lacks_subsection(section.title))
    {
        if bullets(section.blocks).is_ok_and(|bullets| restricts(&bullets).unwrap_or(true)) {
            return Err(Fault::new(
                section.line,
                "these prerequisites stand outside `## Run Prerequisites`",
                "Make them a `###` subsection of that section.",
            ));
        }
    }
    Ok(())
}

fn restricts(bullets: &[Bullet]) -> Result<bool, Fault> {
    let needs = combine(bullets)?;
    Ok(
        !needs.env_vars.is_empty()
            || !needs.services.is_empty()
            || needs.local_run != LocalRun::Yes,
    )
}

/// The rows' locations, by their spelling in lower case.
struct Locations(HashMap<String, Vec<PathBuf>>);

impl Locations {
    fn of(rows: &[Row]) -> Self {
        let mut all: HashMap<_, Vec<_>> = HashMap::new();
        for row in rows {
            let namesakes = all
                .entry(row.location.to_string_lossy().to_lowercase())
                .or_default();
            if !namesakes.contains(&row.location) {
                namesakes.push(row.location.clone());
            }
        }
        Self(all)
    }

    fn only(&self) -> Vec<&PathBuf> {
        self.0
            .values()
            .flatten()
            .filter(|_| self.0.len() == 1)
            .collect()
    }

    /// The locations in a heading: ``../qa/``, `` `.` (unit)``, `Location: e2e`, `a, b`.
    fn named_by(&self, heading: &str) -> Vec<&PathBuf> {
        let heading = match inline::split_remark(heading) {
            (label, Some(path)) if inline::is_label(label, "Location") => path,
            (paths, _) => paths,
        };
        let mut named = Vec::new();
        for name in inline::split(heading, &[','])
            .into_iter()
            .map(inline::name)
            .filter(|name| !name.is_empty())
        {
            let path = files::typed_path(&name);
            let namesakes = self
                .0
                .get(&path.to_string_lossy().to_lowercase())
                .map_or(&[][..], Vec::as_slice);
            let is_exact = namesakes.contains(&path);
            named.extend(
                namesakes
                    .iter()
                    .filter(|location| !is_exact || **location == path),
            );
        }
        named
    }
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
    let is_spelled = |spellings: &[&str]| {
        spellings
            .iter()
            .any(|spelling| inline::key(spelling) == key)
    };
    LABELS
        .iter()
        .find(|(_, spellings)| is_spelled(spellings))
        .map(|(label, _)| *label)
}

fn label(block: &Block) -> Option<(Label, &str)> {
    // Prose that starts with a quoted label is about the label.
    let is_mention = matches!(block.kind, Kind::Line { .. }) && block.text.starts_with('`');
    let (title, value) = split_label(&block.text);
    let label = known_label(title).filter(|_| !is_mention && block.kind != Kind::Code)?;
    Some((label, value))
}

fn bullets(blocks: &[Block]) -> Result<Vec<Bullet<'_>>, Fault> {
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
fn check_is_no_prerequisite(block: &Block) -> Result<(), Fault> {
    const TELLTALES: [&str; 9] = [
        "env",
        "vars",
        "variable",
        "service",
        "local",
        "requires",
        "needs",
        "depend",
        "prerequisite",
    ];
    let names = LABELS.map(|(_, spellings)| spellings[0]);
    let (title, value) = split_label(&block.text);
    let plain_title = title.trim_matches(['*', '_', ':', ' ']).to_lowercase();
    let is_bullet = matches!(block.kind, Kind::Item { .. }) || block.text.starts_with("**");
    let is_suspect = match markdown::Row::read(block) {
        Some(row) => row.cells.iter().any(|cell| known_label(cell).is_some()),
        None if !is_bullet || plain_title.len() > 60 => false,
        None if value.is_empty()
            && names
                .iter()
                .any(|name| plain_title.starts_with(&format!("{} ", name.to_lowercase()))) =>
        {
            true
        }
        None => {
            let is_title = !value.is_empty() || block.text.trim_end_matches('*').ends_with(':');
            let is_telling = plain_title.split_whitespace().count() < 4
                && TELLTALES.iter().any(|word| plain_title.contains(word));
            is_title && (is_telling || text::closest(&plain_title, names).is_some())
                || env_vars::is_unmistakable(&inline::name(title))
        }
    };
    if is_suspect {
        return Err(Fault::new(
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

impl Bullet<'_> {
    /// Whether `block`, which has no known label, is part of this bullet's value.
    fn takes(&self, block: &Block) -> bool {
        let is_bare_label = self.value.is_empty() && !block.text.starts_with("**");
        match (self.head.kind, block.kind) {
            (_, Kind::Heading { .. }) => false,
            (_, Kind::Code) => {
                (self.value.is_empty() && self.rest.is_empty()) || self.label == Label::HowToStart
            }
            (Kind::Item { indent: own }, Kind::Item { indent } | Kind::Line { indent, .. })
                if indent > own + 1 =>
            {
                true
            }
            (Kind::Line { .. } | Kind::Heading { .. }, Kind::Item { .. }) => self.value.is_empty(),
            (_, Kind::Item { .. }) => is_bare_label && !block.text.contains(": "),
            (_, Kind::Line { continues, .. }) => {
                (continues && !block.text.starts_with("**"))
                    || (is_bare_label && self.rest.is_empty())
            }
        }
    }

    /// The value and each item under it. A wrapped line, or an item nested deeper, joins the one above.
    fn entries(&self) -> Vec<Entry> {
        let mut entries = vec![Entry {
            line: self.head.line,
            text: self.value.to_owned(),
        }];
        let mut item_indent = None;
        for block in &self.rest {
            let joint = match block.kind {
                Kind::Item { indent } if indent > *item_indent.get_or_insert(indent) + 1 => {
                    Some(" — ")
                }
                Kind::Line {
                    continues: true, ..
                } => Some(" "),
                _ => None,
            };
            match (joint, entries.last_mut()) {
                (Some(joint), Some(above)) if !above.text.is_empty() => {
                    above.text.extend([joint, &block.text])
                }
                _ => entries.extend(block.text.lines().map(|text| Entry {
                    line: block.line,
                    text: text.to_owned(),
                })),
            }
        }
        entries.retain(|entry| !entry.text.is_empty());
        entries
    }
}

fn combine(bullets: &[Bullet]) -> Result<Prerequisites, Fault> {
    let mut needs = Prerequisites::default();
    let mut seen = BTreeMap::new();
    for bullet in bullets {
        let line = bullet.head.line;
        let mut entries = bullet.entries();
        let whole = entries
            .iter()
            .map(|entry| &*entry.text)
            .collect::<Vec<_>>()
            .join("; ");
        match seen.insert(bullet.label, (line, whole.clone())) {
            Some((_, earlier)) if earlier == whole => continue,
            Some((first, _)) if !matches!(bullet.label, Label::Credentials | Label::HowToStart) => {
                let cause = format!("this location already has such a bullet, on line {first}");
                return Err(Fault::new(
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

impl Entry {
    /// An open backtick or bracket would swallow the rest of the list.
    pub fn check_is_balanced(&self) -> Result<(), Fault> {
        if inline::is_balanced(&self.text) {
            return Ok(());
        }
        Err(Fault::new(
            self.line,
            "a backtick or bracket is never closed",
            "Close it.",
        ))
    }
}
