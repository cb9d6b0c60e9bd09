//! `--state`: an orchestrator's state file. It is read and never written.

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};

use crate::base::error::InputError;
use crate::base::files;
use crate::base::markdown::{BlockKind, Markdown, inline};
use crate::model::note::Note;

#[derive(Default)]
pub struct StateFile {
    pub base: Option<String>,
    pub plan: Option<PathBuf>,
    pub autonomy: Option<Autonomy>,
    pub phase: Option<String>,
    /// The items under Known regressions.
    pub known: Vec<String>,
    pub warning: Option<Note>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Autonomy {
    Autonomous,
    Guided,
}

impl StateFile {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let missing = || InputError::new(path, "the state file does not exist", "Check `--state`.");
        let document = Markdown::parse(&files::read_text_strictly(path)?.ok_or_else(missing)?);
        if let Some(unclosed) = &document.unclosed {
            let cause = "a code fence or comment is never closed";
            return Err(InputError::new(path, cause, "Close it.").at_line(unclosed.line));
        }
        let fenced = document
            .blocks
            .iter()
            .filter(|block| block.kind == BlockKind::Code);
        let values = fenced
            .map(|block| values(&block.text))
            .find(|values| !values.is_empty());
        let known = known_regressions(&document);
        if values.is_none() && known.is_none() {
            return Err(InputError::new(
                path,
                "has no fenced block of `key: value` lines and no Known regressions",
                "Check `--state`.",
            ));
        }
        let values = values.unwrap_or_default();
        let value = |key| values.get(key).copied().filter(|value| !is_nothing(value));
        let mut warning = None;
        let autonomy = value("autonomy").and_then(|value| match &*value.to_lowercase() {
            "autonomous" => Some(Autonomy::Autonomous),
            "guided" => Some(Autonomy::Guided),
            _ => {
                warning = Some(Note::warning(format!(
                    "{}: `autonomy: {value}` is ignored, as it is neither `autonomous` nor `guided`.",
                    path.display()
                )));
                None
            }
        });
        Ok(Self {
            base: value("base").map(str::to_owned),
            plan: value("plan").map(|plan| locate(&files::typed_path(plan), path)),
            autonomy,
            phase: value("phase").map(str::to_owned),
            known: known.unwrap_or_default(),
            warning,
        })
    }
}

fn values(block: &str) -> HashMap<String, &str> {
    let pairs = block.lines().filter_map(|line| line.split_once(':'));
    pairs
        .map(|(key, value)| (key.trim().to_lowercase(), bare(value)))
        .filter(|(key, _)| !key.starts_with('#'))
        .collect()
}

/// `value` without its quotes and its comment.
fn bare(value: &str) -> &str {
    let value = value.trim();
    let quoted = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”')]
        .into_iter()
        .find_map(|(open, close)| Some(value.strip_prefix(open)?.split_once(close)?.0));
    let starts_comment = |&(at, _): &(usize, &str)| at == 0 || value[..at].ends_with([' ', '\t']);
    let comment = value.match_indices('#').find(starts_comment);
    quoted.unwrap_or_else(|| comment.map_or(value, |(at, _)| value[..at].trim_end()))
}

fn is_nothing(text: &str) -> bool {
    matches!(&*inline::key(text), "" | "none" | "null")
}

/// A nested item is a remark on the one above it.
fn known_regressions(document: &Markdown) -> Option<Vec<String>> {
    let section = document
        .sections()
        .find(|section| section.is("Known regressions"))?;
    let items = || {
        section.blocks.iter().filter_map(|block| match block.kind {
            BlockKind::Item { indent } => Some((indent, &block.text)),
            _ => None,
        })
    };
    let outermost = items().map(|(indent, _)| indent).min();
    let tests = items().filter(|&(indent, text)| Some(indent) == outermost && !is_nothing(text));
    Some(tests.map(|(_, text)| inline::unescape(text)).collect())
}

/// A relative `plan` starts from the current folder, else from the state file's folder or one above it.
fn locate(plan: &Path, state: &Path) -> PathBuf {
    let state = path::absolute(state).unwrap_or_default();
    let mut places = [Path::new("")].into_iter().chain(state.ancestors().skip(1));
    let found = places.find_map(|dir| Some(dir.join(plan)).filter(|path| path.exists()));
    found.unwrap_or_else(|| plan.to_owned())
}
