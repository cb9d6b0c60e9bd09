//! TRX, which VSTest and Microsoft.Testing.Platform write.

use std::collections::HashMap;
use std::io::BufRead;
use std::time::Duration;

use super::elements::{self, Element, Vocabulary};
use super::source::Flaw;
use super::{FailureText, Invocation, Status, TestCase, Unlisted, message, xml};

const VOCABULARY: Vocabulary = Vocabulary {
    records: "UnitTestResult TestResultAggregation UnitTest TestEntry ResultSummary",
    texts: "Message StackTrace StdOut StdErr DebugTrace Text",
};

#[derive(Default)]
struct Document {
    /// Each with the ID of its definition.
    results: Vec<(String, TestCase)>,
    /// The class and method of each definition.
    methods: HashMap<String, (String, String)>,
    /// Results that only gather others, such as the rows of a data-driven test. The counters include them.
    gathering: Unlisted,
    /// How many results there were before the first row of the open test.
    first_row: Option<usize>,
    summary: Element,
}

/// A test's selector is `Class.Method`, if the report defines it.
pub fn parse(source: impl BufRead) -> Result<Invocation, Flaw> {
    let mut document = Document::default();
    elements::read(source, &VOCABULARY, |element, around| {
        match element.name.as_str() {
            "UnitTest" => document.define(&element),
            "ResultSummary" => document.summary = element,
            "TestEntry" => {}
            _ => document.add(&element, around),
        }
    })?;
    document.into_invocation()
}

impl Document {
    fn define(&mut self, test: &Element) {
        let Some(method) = test.find(&["TestMethod"]) else {
            return;
        };
        let class = match method.attribute("className") {
            class if class.contains(", Version=") => class.split(',').next().unwrap_or(class),
            class => class,
        };
        let name = method.attribute("name");
        let name = (name.strip_prefix(&format!("{class}."))).unwrap_or(name);
        let name = name.split(['(', '<']).next().unwrap_or(name).trim();
        let [class, name] = [class, name].map(|text| message::shared(text).to_owned());
        (self.methods).insert(test.attribute("id").to_owned(), (class, name));
    }

    fn add(&mut self, result: &Element, around: &[Element]) {
        let test = TestCase {
            name: message::plain(result.attribute("testName")),
            status: match result.attribute("outcome") {
                "Passed" | "Completed" | "Warning" | "PassedButRunAborted" => Status::Pass,
                "Failed" => Status::Fail,
                "NotExecuted" | "Inconclusive" => Status::Skip,
                _ => Status::Error,
            },
            duration: duration(result.attribute("duration")),
            message: result.text(&["Output", "ErrorInfo", "Message"]),
            trace: result.text(&["Output", "ErrorInfo", "StackTrace"]),
            ..TestCase::default()
        };
        let test = match test.status {
            // xUnit gives its reason as the test's output.
            Status::Skip if test.message.is_empty() => TestCase {
                message: result.text(&["Output", "StdOut"]),
                ..test
            },
            _ => test.with_outcome(result.attribute("outcome")),
        };
        if around.last().is_some_and(|it| it.name == "InnerResults") {
            self.first_row.get_or_insert(self.results.len());
        } else if let Some(first_row) = self.first_row.take() {
            let mut rows = self.results[first_row..].iter();
            if !test.has_failed() || rows.any(|(_, row)| row.has_failed()) {
                self.gathering.tests += 1;
                self.gathering.failed += usize::from(test.has_failed());
                return;
            }
        }
        (self.results).push((result.attribute("testId").to_owned(), test));
    }

    fn into_invocation(self) -> Result<Invocation, Flaw> {
        // Even the report of a run without tests has a summary.
        if self.results.is_empty() && self.summary.name.is_empty() {
            return Err(Flaw::Foreign);
        }
        let name = |(id, mut test): (String, TestCase)| {
            if let Some((class, method)) = self.methods.get(&id) {
                // MSTest and NUnit name a test without its class.
                if !test.name.starts_with(class) {
                    test.name = format!("{class}.{}", test.name);
                }
                test.selector = Some(format!("{class}.{method}"));
            }
            test
        };
        let mut tests = Vec::from_iter(self.results.into_iter().map(name));
        // The report has them in another order each time.
        tests.sort_by(|one, other| one.name.cmp(&other.name));
        let count = |names| (self.summary.find(&["Counters"])).map_or(0, |it| it.count(names));
        let failed = count(&["failed", "error", "timeout", "aborted"]);
        let counted = [
            count(&["total"]).saturating_sub(self.gathering.tests),
            failed.saturating_sub(self.gathering.failed),
        ];
        let errors = errors_of_the_run(&self.summary, &tests);
        Invocation::of_counted(tests, counted, errors)
    }
}

/// Such as a crash of the test host, or an assembly's clean-up.
fn errors_of_the_run(summary: &Element, tests: &[TestCase]) -> Vec<TestCase> {
    let outcome = summary.attribute("outcome");
    if matches!(outcome, "" | "Completed" | "Passed" | "Warning") {
        return Vec::new();
    }
    let infos = (summary.children("RunInfos")).flat_map(|all| all.children("RunInfo"));
    let errors = infos.filter(|info| info.attribute("outcome") == "Error");
    // xUnit repeats each failed test there.
    let mut texts = Vec::from_iter(
        (errors.map(|info| info.text(&["Text"]))).filter(|text| !text.ends_with("[FAIL]")),
    );
    let is_explained = outcome == "Failed" && tests.iter().any(TestCase::has_failed);
    if texts.is_empty() && !is_explained {
        texts.push(format!("the outcome of the run is {outcome}"));
    }
    let error = |trace| TestCase::error_in("test run", FailureText::of_trace(trace));
    texts.into_iter().map(error).collect()
}

/// From `hh:mm:ss.fffffff`.
fn duration(text: &str) -> Option<Duration> {
    text.split(':').try_fold(Duration::ZERO, |sum, part| {
        sum.checked_mul(60)?.checked_add(xml::seconds(part)?)
    })
}
