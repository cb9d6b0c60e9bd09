//! The JSON lines of Dart's test package.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::regex;
use serde::Deserialize;

use crate::base::files;
use crate::runners::results::{FailureText, NotedStart, Unlisted, message, source};
use crate::runners::{Invocation, Status, TestCase};

/// In the folder of a start, a link to the folder that its paths begin at.
pub const FOLDER_LINK: &str = "folder";

/// The reason of each test that `solo: true` on another keeps from running.
const NOT_SOLO: &str = r#"does not have "solo""#;

/// All that a widget test says of its failure. The cause is in what it has printed.
const SEE_LOGS: &str = "Test failed. See exception logs above.";

type Id = u64;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Event {
    Suite {
        suite: Suite,
    },
    Group {
        group: Group,
    },
    TestStart {
        test: Declaration,
        time: u64,
    },
    Print {
        #[serde(rename = "testID")]
        id: Id,
        message: String,
    },
    /// It may follow the end of its test, which has then failed after all.
    #[serde(rename_all = "camelCase")]
    Error {
        #[serde(rename = "testID")]
        id: Id,
        error: String,
        stack_trace: String,
        is_failure: bool,
    },
    TestDone {
        #[serde(rename = "testID")]
        id: Id,
        result: Outcome,
        skipped: bool,
        time: u64,
    },
    /// `None` if the runner was closed early.
    Done {
        success: Option<bool>,
    },
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Success,
    Failure,
    Error,
}

/// One test file on one platform.
#[derive(Deserialize)]
struct Suite {
    id: Id,
    platform: String,
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Group {
    #[serde(rename = "parentID")]
    parent: Option<Id>,
    #[serde(rename = "testCount")]
    tests: usize,
}

#[derive(Deserialize)]
struct Declaration {
    id: Id,
    name: String,
    #[serde(rename = "suiteID")]
    suite: Id,
    /// Empty for the loading of a file.
    #[serde(rename = "groupIDs")]
    groups: Vec<Id>,
    line: Option<u32>,
    /// The line in the test file, where a helper such as `testWidgets` declares the test.
    root_line: Option<u32>,
}

struct Started {
    test: TestCase,
    at: u64,
    printed: String,
    has_ended: bool,
}

#[derive(Default)]
struct Reader {
    suites: HashMap<Id, Suite>,
    tests: BTreeMap<Id, Started>,
    due: usize,
    has_ended: bool,
    success: Option<bool>,
}

pub fn read(start: &NotedStart) -> Invocation {
    let dir = fs::read_link(start.folder.join(FOLDER_LINK)).unwrap_or_default();
    let report = start.report().and_then(|it| source::open(&it).ok());
    let mut reader = Reader::default();
    for line in report.into_iter().flat_map(source::lines) {
        if let Ok(event) = serde_json::from_str(&line) {
            reader.take(event, &dir);
        }
    }
    reader.finish()
}

impl Reader {
    fn take(&mut self, event: Event, dir: &Path) -> Option<()> {
        match event {
            Event::Suite { suite } => _ = self.suites.insert(suite.id, suite),
            Event::Group { group } if group.parent.is_some() => {}
            Event::Group { group } => self.due = self.due.saturating_add(group.tests),
            Event::TestStart { test, time } => {
                let suite = self.suites.get(&test.suite)?;
                (self.tests).insert(test.id, Started::new(test, suite, dir, time));
            }
            Event::Print { id, message } => {
                message::append(&mut self.tests.get_mut(&id)?.printed, &message);
            }
            Event::Error {
                id,
                error,
                stack_trace,
                is_failure,
            } => (self.tests.get_mut(&id)?).fail(&error, &stack_trace, is_failure),
            Event::TestDone {
                id,
                result,
                skipped,
                time,
            } => self.tests.get_mut(&id)?.end(&result, skipped, time),
            Event::Done { success } => (self.has_ended, self.success) = (true, success),
        }
        Some(())
    }

    fn finish(self) -> Invocation {
        let ended = self.tests.into_values().filter(|it| it.has_ended);
        let tests = ended.map(|it| it.test);
        let tests = Vec::from_iter(tests.filter(|it| !it.outside_tests || it.has_failed()));
        let has_failure = tests.iter().any(TestCase::has_failed);
        let unlisted = Unlisted {
            tests: (self.due).saturating_sub(tests.iter().filter(|it| !it.outside_tests).count()),
            failed: usize::from(self.success == Some(false) && !has_failure),
        };
        let finished = self.has_ended && (self.success.is_some() || has_failure);
        let passed_over = tests.iter().find(|it| it.message == NOT_SOLO);
        Invocation {
            focused: passed_over.and_then(|it| Some(it.file.as_ref()?.display().to_string())),
            ..Invocation::of_report(tests, finished, Some(unlisted))
        }
    }
}

impl Started {
    fn new(test: Declaration, suite: &Suite, dir: &Path, at: u64) -> Self {
        let is_hook = test.name.ends_with("(setUpAll)") || test.name.ends_with("(tearDownAll)");
        Self {
            test: TestCase {
                outside_tests: is_hook || test.groups.is_empty(),
                name: test.name,
                variant: (suite.platform != "vm").then(|| suite.platform.clone()),
                file: (suite.path.as_ref()).map(|it| files::normalize(&dir.join(it))),
                line: test.root_line.or(test.line),
                ..TestCase::default()
            },
            at,
            printed: String::new(),
            has_ended: false,
        }
    }

    fn fail(&mut self, error: &str, stack: &str, is_assertion: bool) {
        let failure = match error.starts_with(SEE_LOGS) {
            true => widget_failure(&self.printed),
            false => FailureText {
                message: message::plain(error),
                // Its frames read `test/cart_test.dart 7:3`.
                trace: (regex!(r"\.dart (\d+)").replace_all(stack, ".dart:$1")).into_owned(),
            },
        };
        let status = match is_assertion || failure.message.starts_with("Expected: ") {
            true => Status::Fail,
            false => Status::Error,
        };
        self.test.add_failure(status, failure);
    }

    fn end(&mut self, outcome: &Outcome, is_skipped: bool, time: u64) {
        self.has_ended = true;
        self.test.duration = Some(Duration::from_millis(time.saturating_sub(self.at)));
        // A test that is retried passes in spite of its earlier errors.
        if *outcome == Outcome::Success {
            let reason = self.printed.lines().next_back().filter(|_| is_skipped);
            let reason = reason.unwrap_or_default();
            self.test = TestCase {
                status: if is_skipped {
                    Status::Skip
                } else {
                    Status::Pass
                },
                message: reason.trim_start_matches("Skip: ").to_owned(),
                trace: String::new(),
                later_failures: Vec::new(),
                ..std::mem::take(&mut self.test)
            };
        }
    }
}

/// What Flutter has `printed` between the heading of an exception and its stack.
fn widget_failure(printed: &str) -> FailureText {
    let told = regex!(r"(?s)was thrown[^:]*:\n(.*?)\n\s*When the exception was thrown");
    let told = told.captures(printed).and_then(|it| it.get(1));
    FailureText {
        message: message::plain(told.map_or(printed, |it| it.as_str())),
        trace: printed.to_owned(),
    }
}
