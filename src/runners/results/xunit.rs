//! xUnit.net's own XML.

use std::io::BufRead;
use std::path::Path;

use super::elements::{self, Element, Vocabulary};
use super::source::Flaw;
use super::{Invocation, Status, TestCase, message};
use crate::base::files;

const VOCABULARY: Vocabulary = Vocabulary {
    records: "assembly test error",
    texts: "message stack-trace output reason warning",
};

pub fn parse(source: impl BufRead, dir: &Path) -> Result<Invocation, Flaw> {
    let (mut tests, mut errors) = (Vec::new(), Vec::new());
    let (mut total, mut failed) = (0usize, 0usize);
    elements::read(source, &VOCABULARY, |element, _| {
        match element.name.as_str() {
            "test" => tests.push(test(&element, dir)),
            "error" => {
                let name = [element.attribute("type"), element.attribute("name")].join(" ");
                errors.push(TestCase::error_in(&name, element.failure()));
            }
            _ => {
                total = total.saturating_add(element.count(&["total"]));
                failed = failed.saturating_add(element.count(&["failed"]));
            }
        }
    })?;
    Invocation::of_counted(tests, [total, failed], errors)
}

fn test(element: &Element, dir: &Path) -> TestCase {
    let status = match element.attribute("result") {
        "Pass" => Status::Pass,
        "Fail" => Status::Fail,
        "Skip" | "NotRun" => Status::Skip,
        _ => Status::Error,
    };
    let failure = element.failure();
    let file = Some(element.attribute("source-file")).filter(|file| !file.is_empty());
    let line = element.attribute("source-line").parse().ok();
    TestCase {
        name: message::plain(element.attribute("name")),
        file: file.map(|file| files::normalize(&dir.join(files::typed_path(file)))),
        line: line.filter(|line| *line > 0),
        status,
        duration: element.seconds("time"),
        message: match status {
            Status::Skip => element.text(&["reason"]),
            _ => failure.message,
        },
        trace: failure.trace,
        ..TestCase::default()
    }
    .with_outcome(element.attribute("result"))
}
