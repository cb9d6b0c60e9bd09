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
    // A process that began to measure still tells which files it loads.
    let may_hide = |answer: &String| {
        let has = |event: &str| answer.lines().any(|it| it == event);
        has("lost") && (!has("began") || has(&format!("loaded {index} 0")))
    };
    let displaced = answers.iter().any(may_hide).then_some(BlindSpot::OtherTool);
    let copied = is_copied.then_some(BlindSpot::Copy);
    measured.doubted(displaced.or(copied))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_tracer_hides_only_what_its_process_may_have_loaded() {
        let file = WantedFile {
            path: "a.py".into(),
            statements: Vec::new(),
        };
        for (answer, blind_spot) in [
            ("lost", Some(BlindSpot::OtherTool)),
            ("began\nlost\nloaded 0 0", Some(BlindSpot::OtherTool)),
            ("began\nlost\nloaded 1 0", None),
        ] {
            let answers = ["began\nloaded 0 0", answer].map(str::to_owned);
            assert_eq!(read(&answers, 0, &file).blind_spot, blind_spot, "{answer}");
        }
    }
}
