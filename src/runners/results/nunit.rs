//! NUnit's XML, in the form of version 3 and in that of version 2, which Pester still writes.

use std::io::BufRead;

use super::elements::{self, Element, Vocabulary};
use super::source::Flaw;
use super::{Invocation, Status, TestCase, message};

const VOCABULARY: Vocabulary = Vocabulary {
    records: "test-run test-results test-suite test-case",
    texts: "message stack-trace output",
};

pub fn parse(source: impl BufRead) -> Result<Invocation, Flaw> {
    let (mut tests, mut errors) = (Vec::new(), Vec::new());
    let (mut total, mut failed) = (0usize, 0usize);
    elements::read(source, &VOCABULARY, |element, _| {
        match element.name.as_str() {
            "test-case" => tests.push(test(&element)),
            "test-suite" if has_failed_itself(&element) => {
                errors.push(TestCase::error_in(&name(&element), element.failure()));
            }
            "test-suite" => {}
            _ => {
                total = total.saturating_add(element.count(&["total"]));
                failed = failed.saturating_add(element.count(&["failed", "failures", "errors"]));
            }
        }
    })?;
    Invocation::of_counted(tests, [total, failed], errors)
}

fn name(element: &Element) -> String {
    message::plain(match element.attribute("fullname") {
        "" => element.attribute("name"),
        name => name,
    })
}

fn test(case: &Element) -> TestCase {
    let status = match (case.attribute("result"), case.attribute("label")) {
        ("Passed" | "Success" | "Warning", _) => Status::Pass,
        ("Failed" | "Failure", "") => Status::Fail,
        ("Skipped" | "Ignored" | "Inconclusive", _) => Status::Skip,
        _ => Status::Error,
    };
    let failure = case.failure();
    TestCase {
        name: name(case),
        selector: Some(message::plain(case.attribute("name"))),
        status,
        duration: case.seconds("duration").or(case.seconds("time")),
        message: match failure.message.is_empty() {
            true => case.text(&["reason", "message"]),
            false => failure.message,
        },
        trace: failure.trace,
        ..TestCase::default()
    }
    .with_outcome(message::first_filled(&[
        case.attribute("label"),
        case.attribute("result"),
    ]))
}

/// In its set-up or teardown, or because it could not be loaded; not just through the tests in it.
fn has_failed_itself(suite: &Element) -> bool {
    match (suite.attribute("result"), suite.attribute("site")) {
        ("Failed", "SetUp" | "TearDown") | ("NotRunnable" | "Cancelled", _) => true,
        ("Failed", "" | "Test") => !suite.attribute("label").is_empty(),
        // Version 2 gives a suite a failure only if it is its own.
        ("Failure" | "Error", _) => !suite.failure().trace.is_empty(),
        _ => false,
    }
}
