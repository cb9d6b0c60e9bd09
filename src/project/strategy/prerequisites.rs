//! Run Prerequisites: which subsection belongs to which row.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use itertools::Itertools;

use super::bullets::{Bullet, bullets, combine, has_label};
use super::{LocalRun, PREREQUISITES, Row, cell, fault, sections};
use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{BlockKind, Markdown, MarkdownBlock, inline};

/// The lines under one heading of Run Prerequisites, or before the first.
struct Subsection<'a> {
    heading: Option<&'a MarkdownBlock>,
    locations: Vec<&'a PathBuf>,
    blocks: &'a [MarkdownBlock],
}

/// Gives each row the prerequisites of its subsection.
pub fn attach(document: &Markdown, rows: &mut [Row]) -> Result<(), InputError> {
    let locations = Locations::of(rows);
    let subsections: Vec<_> = sections(document, PREREQUISITES)
        .iter()
        .flat_map(|section| subsections(section.blocks, &locations))
        .collect();
    let mut found: BTreeMap<&PathBuf, Vec<Bullet>> = BTreeMap::new();
    for subsection in &subsections {
        for location in &subsection.locations {
            found
                .entry(location)
                .or_default()
                .extend(bullets(subsection.blocks)?);
        }
    }
    // Once every row has its subsection, any other is left over from a row that is gone.
    if rows.iter().any(|row| !found.contains_key(&row.location)) {
        subsections
            .iter()
            .try_for_each(Subsection::check_has_location)?;
        check_none_is_misplaced(document, |title| {
            locations
                .named_by(title)
                .iter()
                .any(|path| !found.contains_key(path))
        })?;
    }
    let combined = found
        .iter()
        .map(|(location, bullets)| Ok((*location, combine(bullets)?)));
    let by_location: HashMap<_, _> = combined.collect::<Result<_, InputError>>()?;
    for row in rows {
        row.prerequisites = by_location.get(&row.location).cloned().unwrap_or_default();
    }
    Ok(())
}

fn subsections<'a>(blocks: &'a [MarkdownBlock], locations: &'a Locations) -> Vec<Subsection<'a>> {
    let names_location = |block: &MarkdownBlock| !locations.named_by(&block.text).is_empty();
    let is_heading = |block: &MarkdownBlock| match block.kind {
        BlockKind::Heading { .. } => !has_label(block) || names_location(block),
        BlockKind::Line { indent: 0, .. } => block.text.starts_with("**") && names_location(block),
        _ => false,
    };
    // Bullets under no heading can only be meant for the one location.
    let (mut owners, mut owners_level) = (locations.only(), usize::MAX);
    let mut found = Vec::new();
    for blocks in blocks.chunk_by(|_, next| !is_heading(next)) {
        let heading = blocks.first().filter(|first| is_heading(first));
        if let Some(heading) = heading {
            let level = match heading.kind {
                BlockKind::Heading { level } => level,
                _ => usize::MAX,
            };
            // A deeper heading that names no location carries on the one above.
            if names_location(heading) || owners.is_empty() || level <= owners_level {
                (owners, owners_level) = (locations.named_by(&heading.text), level);
            }
        }
        let blocks = &blocks[usize::from(heading.is_some())..];
        found.push(Subsection {
            heading,
            locations: owners.clone(),
            blocks,
        });
    }
    found
}

impl Subsection<'_> {
    fn check_has_location(&self) -> Result<(), InputError> {
        let bullets = bullets(self.blocks)?;
        let Some(first) = bullets.first().filter(|_| self.locations.is_empty()) else {
            return Ok(());
        };
        if !restricts(&bullets)? {
            return Ok(());
        }
        let (line, cause) = match self.heading {
            Some(heading) => (
                heading.line,
                format!(
                    "{} is the `Location` of no row",
                    cell::quoted(&heading.text)
                ),
            ),
            None => (
                first.head.line,
                "these prerequisites stand under no location's heading".to_owned(),
            ),
        };
        Err(fault(
            line,
            cause,
            "Head them with `### <Location>`, as Test Locations spells it.",
        ))
    }
}

/// Catches a subsection that a mistyped heading, or one of the wrong level, has put outside Run Prerequisites.
fn check_none_is_misplaced(
    document: &Markdown,
    lacks_subsection: impl Fn(&str) -> bool,
) -> Result<(), InputError> {
    for section in document
        .sections()
        .filter(|section| section.level > 1 && lacks_subsection(section.title))
    {
        if bullets(section.blocks).is_ok_and(|bullets| restricts(&bullets).unwrap_or(true)) {
            return Err(fault(
                section.line,
                "these prerequisites stand outside `## Run Prerequisites`",
                "Make them a `###` subsection of that section.",
            ));
        }
    }
    Ok(())
}

fn restricts(bullets: &[Bullet]) -> Result<bool, InputError> {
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
        let locations = rows.iter().map(|row| row.location.clone()).unique();
        Self(locations.into_group_map_by(|path| path.to_string_lossy().to_lowercase()))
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
        let of_name = |name: String| {
            let path = files::typed_path(&name);
            let namesakes = self.0.get(&path.to_string_lossy().to_lowercase());
            let is_exact = namesakes.is_some_and(|all| all.contains(&path));
            (namesakes.into_iter().flatten())
                .filter(move |location| !is_exact || **location == path)
        };
        let names = inline::split(heading, &[',']).into_iter().map(inline::name);
        names
            .filter(|name| !name.is_empty())
            .flat_map(of_name)
            .collect()
    }
}
