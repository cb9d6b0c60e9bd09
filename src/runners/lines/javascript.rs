//! Reads what `lines.cjs` wrote: V8's ranges for a script, each time that its counters were read.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::{BlindSpot, MeasuredFile, WantedFile};
use crate::runners::uses::CompiledTexts;

#[derive(Deserialize)]
struct Reading {
    /// The index of the file.
    file: usize,
    /// The name of the file that holds the script's text, unless that is the source.
    text: Option<String>,
    /// Starts, ends and counts. There are none for a script that may have been built from the file.
    ranges: Vec<(u32, u32, u64)>,
}

impl Reading {
    /// The innermost range has the say.
    fn has_run(&self, offset: u32) -> bool {
        let around = self
            .ranges
            .iter()
            .filter(|it| (it.0..it.1).contains(&offset));
        let innermost = around.rev().min_by_key(|(start, end, _)| end - start);
        innermost.is_some_and(|(.., count)| *count > 0)
    }
}

/// By file. `None` if no process was measured.
pub struct Scripts(Option<BTreeMap<usize, Vec<Reading>>>);

impl Scripts {
    pub fn new(answers: &[String]) -> Self {
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        let lines = answers.iter().flat_map(|it| it.lines());
        for reading in lines.flat_map(serde_json::from_str::<Reading>) {
            by_file.entry(reading.file).or_default().push(reading);
        }
        Self((!answers.is_empty()).then_some(by_file))
    }

    /// The folder `texts` holds the scripts' texts.
    pub fn read(
        &mut self,
        texts: &Path,
        root: &Path,
        index: usize,
        file: &WantedFile,
    ) -> MeasuredFile {
        let Some(by_file) = &mut self.0 else {
            return file.unseen(BlindSpot::Runner);
        };
        let all = by_file.remove(&index).unwrap_or_default();
        let (copies, readings): (Vec<_>, Vec<_>) = all.iter().partition(|it| it.ranges.is_empty());
        if readings.is_empty() {
            let copy = (!copies.is_empty()).then_some(BlindSpot::Copy);
            return file.measured(|_| Some(false)).doubted(copy);
        }
        let (mut texts, source) = (CompiledTexts::new(texts), root.join(&file.path));
        let mut blind_spot = None;
        let measured = file.measured(|statement| {
            let mut has_run = None;
            for reading in &readings {
                match texts.offset_of(&source, &reading.text, statement.start) {
                    None => (blind_spot, has_run) = (Some(BlindSpot::NoSourceMap), Some(false)),
                    Some(Some(offset)) if reading.has_run(offset) => return Some(true),
                    Some(Some(_)) => has_run = Some(false),
                    Some(None) => {}
                }
            }
            has_run
        });
        measured.doubted(blind_spot)
    }
}
