//! Reads what `regress_lines.py` wrote: lines such as `code 0 12` and `ran 0 12`, with a file's index and a line.

use std::collections::BTreeSet;

use super::{BlindSpot, MeasuredFile, WantedFile};

pub fn read(answers: &[String], index: usize, file: &WantedFile) -> MeasuredFile {
    if answers.is_empty() {
        return file.unseen(BlindSpot::Runner);
    }
    let events = || answers.iter().flat_map(|it| it.lines());
    let lines_of = |event: &str| -> BTreeSet<u32> {
        let start = format!("{event} {index} ");
        let numbers = events().filter_map(|it| it.strip_prefix(&start)?.parse().ok());
        numbers.collect()
    };
    let (code, ran) = (lines_of("code"), lines_of("ran"));
    let is_loaded = !lines_of("loaded").is_empty();
    let measured = file.measured(|statement| {
        let mut own = statement.line()..=statement.last_line + 1;
        let has_code = !is_loaded || own.clone().any(|line| code.contains(&line));
        has_code.then(|| own.any(|line| ran.contains(&line)))
    });
    let is_copied = !is_loaded && !lines_of("copy").is_empty();
    let displaced = events()
        .any(|it| it == "lost")
        .then_some(BlindSpot::OtherTool);
    measured.doubted(displaced.or(is_copied.then_some(BlindSpot::Copy)))
}
