//! JUnit XML, in the dialects that tools really write. Test cases are counted; count attributes only show that some are missing.

mod counts;
mod failure;

use std::io::BufRead;
use std::path::{Path, PathBuf};

use quick_xml::events::{BytesStart, Event};

use self::counts::SuiteCounts;
use super::source::{self, Flaw};
use super::xml::{self, attributes, seconds, text_until_end};
use super::{Status, TestCase, Unlisted, message};
use crate::base::files;

/// A `<testcase>`, or an error that stands in a suite outside any.
#[derive(Debug)]
pub struct Case<'a> {
    /// Its `name` is the bare attribute, and its paths are as the report has them.
    pub test: TestCase,
    pub class: String,
    /// The suites around it, outermost first.
    pub suites: &'a [SuiteTag],
}

/// A `<testsuite>`.
#[derive(Debug, Default)]
pub struct SuiteTag {
    pub name: String,
    file: Option<PathBuf>,
}

impl Case<'_> {
    /// The test under a name that holds its class, with paths made absolute from `dir`.
    pub fn into_test(self, dir: &Path) -> TestCase {
        let Self {
            mut test, class, ..
        } = self;
        if test.name.is_empty() {
            test.name = class;
        } else if !test.name.starts_with(class.trim()) {
            let is_prose =
                class.contains([' ', '/']) || test.name.contains(' ') && !class.contains('.');
            test.name = [class.as_str(), if is_prose { " " } else { "." }, &test.name].concat();
        }
        for path in test.file.iter_mut().chain(&mut test.artifacts) {
            *path = files::normalize(&dir.join(&path));
        }
        test
    }
}

/// Hands over each case of the file at `path`, and tells what it counts beyond them.
///
/// After a flaw, the cases that came before it still hold.
pub fn read(path: &Path, each: impl FnMut(Case)) -> Result<Unlisted, Flaw> {
    parse(source::open(path)?, each)
}

pub fn parse(source: impl BufRead, each: impl FnMut(Case)) -> Result<Unlisted, Flaw> {
    let mut xml = xml::reader(source);
    let mut document = JunitReader {
        each,
        suites: Vec::new(),
        open: None,
        state: Wholeness::default(),
        ledger: SuiteCounts::default(),
    };
    let mut buffer = Vec::new();
    loop {
        buffer.clear();
        match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) if holds_text(tag.name().0) => {
                let (text, ends_case) = text_until_end(&mut xml.stream(), tag.name().0)?;
                document.detail(&tag, &text);
                if ends_case {
                    document.end_case();
                }
            }
            Ok(Event::Empty(tag)) if holds_text(tag.name().0) => document.detail(&tag, ""),
            Ok(Event::Start(tag)) => document.start(&tag)?,
            Ok(Event::Empty(tag)) => {
                document.start(&tag)?;
                document.end(tag.name().0);
            }
            Ok(Event::End(tag)) => document.end(tag.name().0),
            Ok(Event::Eof) => {
                return document
                    .state
                    .verdict(document.open.is_some() || !document.suites.is_empty())
                    .map(|()| document.ledger.unlisted());
            }
            Ok(_) => {}
            Err(quick_xml::Error::Io(error)) => return Err(Flaw::Unreadable(error.to_string())),
            Err(error) => {
                return Err(match document.state.verdict(true) {
                    Err(Flaw::Truncated) if !xml.stream().fill_buf()?.is_empty() => {
                        Flaw::Malformed(error.to_string())
                    }
                    Err(Flaw::Foreign) => Flaw::Foreign,
                    _ => Flaw::Truncated,
                });
            }
        }
    }
}

fn holds_text(element: &str) -> bool {
    matches!(
        element,
        "failure"
            | "error"
            | "skipped"
            | "system-out"
            | "system-err"
            | "flakyFailure"
            | "flakyError"
            | "rerunFailure"
            | "rerunError"
            | "rerun"
    )
}

struct JunitReader<F> {
    each: F,
    suites: Vec<SuiteTag>,
    open: Option<Open>,
    state: Wholeness,
    ledger: SuiteCounts,
}

#[derive(Default)]
struct Open {
    test: TestCase,
    class: String,
    /// It is expected to fail, so a failure is none.
    is_todo: bool,
    /// Its `<failure>` and `<error>` elements, and those of earlier attempts.
    failures: usize,
    attempts: usize,
}

#[derive(Default)]
struct Wholeness {
    /// Whether the first element is one of JUnit's.
    has_own_root: Option<bool>,
    open_roots: usize,
    has_cases: bool,
    claims_cases: bool,
}

impl Wholeness {
    fn verdict(&self, is_inside: bool) -> Result<(), Flaw> {
        match self.has_own_root {
            None if is_inside => Err(Flaw::Truncated),
            None | Some(false) if !self.has_cases => Err(Flaw::Foreign),
            _ if is_inside || self.open_roots > 0 => Err(Flaw::Truncated),
            _ if self.claims_cases && !self.has_cases => Err(Flaw::Unlisted),
            _ => Ok(()),
        }
    }
}

impl<F: FnMut(Case)> JunitReader<F> {
    fn start(&mut self, tag: &BytesStart) -> Result<(), Flaw> {
        let element = tag.name().0;
        self.state
            .has_own_root
            .get_or_insert(matches!(element, "testsuites" | "testsuite" | "testcase"));
        let raw = tag.attributes_raw();
        if raw.contains('<') && (raw.contains("<testcase ") || raw.contains("</test")) {
            return Err(Flaw::Malformed(format!(
                "a quote in a <{element}> tag is not closed"
            )));
        }
        match element {
            "testcase" => self.start_case(tag),
            "testsuite" | "testsuites" => {
                self.end_case();
                let mut group = SuiteTag::default();
                for (key, value) in attributes(tag) {
                    match key {
                        "name" => message::shared(&value).clone_into(&mut group.name),
                        "file" | "filepath" => group.file = path(message::shared(&value)),
                        "tests" => {
                            self.state.claims_cases |=
                                value.parse().is_ok_and(|tests: u64| tests > 0)
                        }
                        _ => {}
                    }
                }
                self.ledger.open(tag)?;
                if element == "testsuite" {
                    if self.suites.len() >= source::MAX_NESTING {
                        return Err(Flaw::TooDeep);
                    }
                    self.suites.push(group);
                } else {
                    self.state.open_roots += 1;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn start_case(&mut self, tag: &BytesStart) {
        self.end_case();
        let mut open = Open::default();
        let test = &mut open.test;
        test.status = Status::Pass;
        for (key, value) in attributes(tag) {
            match key {
                "name" => test.name = message::plain(&value),
                "classname" => open.class = message::plain(&value),
                "class" if open.class.is_empty() => open.class = message::plain(&value),
                "file" | "filename" => test.file = path(&value),
                "line" | "lineno" => test.line = value.trim().parse().ok().filter(|line| *line > 0),
                "time" => test.duration = seconds(&value),
                "status" | "result" => test.status = status(&value).unwrap_or(test.status),
                _ => {}
            }
        }
        self.open = Some(open);
    }

    fn end(&mut self, element: &str) {
        if matches!(element, "testcase" | "testsuite" | "testsuites") {
            self.end_case();
        }
        if matches!(element, "testsuite" | "testsuites") {
            self.ledger.close();
        }
        match element {
            "testsuite" => drop(self.suites.pop()),
            "testsuites" => self.state.open_roots = self.state.open_roots.saturating_sub(1),
            _ => {}
        }
    }

    fn end_case(&mut self) {
        let Some(Open {
            mut test,
            class,
            is_todo,
            failures,
            attempts,
        }) = self.open.take()
        else {
            return;
        };
        self.ledger.list(test.status, failures, attempts);
        if is_todo {
            test.status = Status::Skip;
        }
        test.trace.truncate(test.trace.trim_end().len());
        if test.file.is_none() {
            test.file = self
                .suites
                .iter()
                .rev()
                .find_map(|suite| suite.file.clone());
        }
        self.state.has_cases = true;
        (self.each)(Case {
            test,
            class,
            suites: &self.suites,
        });
    }

    /// Takes in an element that holds text. Those of earlier attempts change nothing.
    fn detail(&mut self, tag: &BytesStart, text: &str) {
        let element = tag.name().0;
        match &mut self.open {
            Some(open) => open.add(tag, text),
            None if matches!(element, "failure" | "error") => {
                let mut open = Open::default();
                open.test.status = Status::Pass;
                open.add(tag, text);
                open.test = TestCase {
                    name: (self.suites.last())
                        .map_or("testsuites".to_owned(), |it| it.name.clone()),
                    status: Status::Error,
                    outside_tests: true,
                    ..open.test
                };
                self.open = Some(open);
                self.end_case();
            }
            _ => {}
        }
    }
}

impl Open {
    fn add(&mut self, tag: &BytesStart, text: &str) {
        let attribute = |name| {
            attributes(tag)
                .find(|(key, _)| *key == name)
                .map(|(_, value)| value)
                .unwrap_or_default()
        };
        let test = &mut self.test;
        match tag.name().0 {
            "error" if is_risky(&attribute("type")) => self.failures += 1,
            element @ ("failure" | "error") => {
                self.failures += 1;
                let status = match element {
                    "error" => Status::Error,
                    _ => Status::Fail,
                };
                for failure in failure::all(&attribute("message"), text, &attribute("type")) {
                    test.add_failure(status, failure);
                }
            }
            "skipped" => {
                self.is_todo |= attribute("type") == "todo";
                if !test.has_failed() {
                    test.status = Status::Skip;
                    let stated = attribute("message");
                    let reason = message::first_filled(&[stated.trim(), text]);
                    test.message = message::without_stack(&message::plain(reason));
                }
            }
            "system-out" | "system-err" => {
                let attachments = text
                    .split("[[ATTACHMENT|")
                    .skip(1)
                    .filter_map(|rest| path(rest.split_once("]]")?.0));
                test.artifacts.extend(attachments);
                // CTest says nothing of a failure but what the test has printed.
                if test.has_failed() && test.trace.is_empty() && failure::is_label(&test.message) {
                    test.trace = message::plain(text);
                    test.message = format!("{}\n{}", test.message, test.trace)
                        .trim()
                        .to_owned();
                }
            }
            _ => self.attempts += 1,
        }
    }
}

/// PHPUnit 9 passes a risky test, and logs it as an error of one of these types.
fn is_risky(kind: &str) -> bool {
    let name = kind.strip_prefix(r"PHPUnit\Framework\").unwrap_or_default();
    matches!(
        name,
        "RiskyTestError"
            | "OutputError"
            | "UnintentionallyCoveredCodeError"
            | "CoveredCodeNotExecutedException"
            | "MissingCoversAnnotationException"
    )
}

fn path(text: &str) -> Option<PathBuf> {
    (!text.is_empty()).then(|| files::typed_path(text))
}

/// GoogleTest and CTest give the outcome in an attribute.
fn status(word: &str) -> Option<Status> {
    match word.to_ascii_lowercase().as_str() {
        "fail" | "failed" | "failure" => Some(Status::Fail),
        "error" => Some(Status::Error),
        "notrun" | "disabled" | "skip" | "skipped" | "suppressed" | "ignored" | "pending" => {
            Some(Status::Skip)
        }
        _ => None,
    }
}
