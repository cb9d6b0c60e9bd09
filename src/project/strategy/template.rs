//! A new strategy for one repo, written so that it reads back as it was meant.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{Row, StrategyFile, parse};
use crate::base::markdown::Markdown;
use crate::base::{files, glob, plugin};

/// The Repo ID for a folder's name. An ID is one word, and a colon would end a token's prefix.
pub fn id_for(folder: &str) -> String {
    let is_kept = |c: char| c.is_alphanumeric() || "-_.+@".contains(c);
    let id = folder.replace(|c| !is_kept(c), "-");
    match id.trim_start_matches('-').trim_end_matches('.') {
        id if id.is_empty() || super::cell::is_none(id) => format!("repo-{id}"),
        id => id.to_owned(),
    }
}

/// The text of a strategy whose one row is `row`. `None` if no text reads back as that row.
pub fn render(row: &Row) -> Option<String> {
    let mut encoded = row.clone();
    encoded.command = row.command.as_deref().map(on_one_plain_line);
    [row, &encoded].into_iter().find_map(|row| {
        let text = text(row);
        let read = parse(&Markdown::parse(&files::decode(&text))).ok()?;
        matches!(read, StrategyFile::Current(read) if read.rows == [row.clone()]).then_some(text)
    })
}

/// The same command for a shell, without the line breaks or odd characters that a cell would lose.
fn on_one_plain_line(command: &str) -> String {
    let escape = |byte: u8| match byte {
        b'\n' => r"\n".to_owned(),
        b' '..=b'~' if !br"\'%<".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let escaped: String = command.bytes().map(escape).collect();
    format!("eval \"$(printf '{escaped}')\"")
}

fn text(row: &Row) -> String {
    let id = &row.repo;
    let globs = spans(&row.test_files);
    let command = spans(row.command.as_slice());
    let path = |path: &Path| span(&path.to_string_lossy());
    let (location, run_from) = (path(&row.location), path(&row.run_from));
    let variables = spans(&row.prerequisites.env_vars);
    let layers = match &row.layers[..] {
        [] => "none".to_owned(),
        layers => layers.join(", "),
    };
    let layer_rows: String = (row.layers.iter())
        .map(|layer| format!("| {layer} | configured |\n"))
        .collect();
    let folder = path(&common_folder(&row.test_files));
    let destinations: String = (row.layers.iter())
        .map(|layer| format!("| {layer} | `{id}` | {folder} | {globs} |\n"))
        .collect();
    let guidance: String = (row.layers.iter())
        .map(|layer| format!("\n- New or changed behaviour → {layer}\n"))
        .collect();
    let map = plugin::TEST_MAP;
    format!(
        "\
---
name: test-strategy
description: Where this repo's tests are, how they run, and what they need. Read it before writing or running tests.
---

# Test Strategy

## Repo ID

`{id}`

## Test Locations

| Location | Repo | Layers | Test files | Full-suite command | Run from |
| --- | --- | --- | --- | --- | --- |
| {location} | `{id}` | {layers} | {globs} | {command} | {run_from} |

## Layers

| Layer | Status |
| --- | --- |
{layer_rows}
## Run Prerequisites

### {location}

- **Env vars:** {variables}
- **Services:** none
- **Credentials:** none
- **How to start:** none
- **Local run:** yes

## Where New Tests Go

| Layer | Repo | Directory | File naming |
| --- | --- | --- | --- |
{destinations}
## Coverage Decision Guidance

Test new behaviour at the lowest layer that can show it. Give each fixed bug a test that fails without the fix.
{guidance}
## Test Map

`{map}` ties tests to use cases and domains. Keep it with `regress map`, and commit it.

## How to Scan

1. `regress map check` lists what is stale, missing or unassessed.
2. `regress map trace` measures which documented functions each test calls.
3. `regress map link` and `regress map reject` settle what tracing cannot, and `regress map stamp` says that all is there.
"
    )
}

/// The folder that holds all that `globs` match.
fn common_folder(globs: &[String]) -> PathBuf {
    let folder =
        |pattern: &String| glob::split(Path::new(pattern).parent().unwrap_or(Path::new(""))).0;
    let common = globs.iter().map(folder).reduce(|a, b| {
        let same = a.iter().zip(&b).take_while(|(a, b)| a == b);
        same.map(|(part, _)| part).collect()
    });
    files::normalize(&common.unwrap_or_default())
}

fn spans(values: &[String]) -> String {
    if values.is_empty() {
        return "none".to_owned();
    }
    values.iter().map(|value| span(value)).join(", ")
}

/// `text` as a code span in a table's cell.
fn span(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{gap}{}{gap}{fence}", text.replace('|', "\\|"))
}
