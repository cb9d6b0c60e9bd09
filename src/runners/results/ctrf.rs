//! The Common Test Report Format, which is JSON.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use serde::Deserialize;

use super::source::{self, Flaw};
use super::{Invocation, Status, TestCase, events, message};
use crate::base::files;

#[derive(Deserialize)]
struct CtrfReport {
    results: CtrfResults,
}

#[derive(Deserialize)]
struct CtrfResults {
    #[serde(default)]
    summary: CtrfSummary,
    tests: Vec<CtrfTest>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CtrfSummary {
    tests: usize,
    failed: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CtrfTest {
    name: String,
    status: String,
    #[serde(default, deserialize_with = "events::milliseconds")]
    duration: Option<Duration>,
    suite: Option<SuiteNames>,
    message: Option<String>,
    trace: Option<String>,
    file_path: Option<String>,
    line: Option<u32>,
    browser: Option<String>,
}

/// Early reporters write one string.
#[derive(Deserialize)]
#[serde(untagged)]
enum SuiteNames {
    Joined(String),
    Apart(Vec<String>),
}

/// Whether the JSON that starts with `head` is CTRF rather than Jest's.
pub fn starts(head: &[u8]) -> bool {
    let find = |key: &str| memchr::memmem::find(head, key.as_bytes());
    let own = ["\"reportFormat\"", "\"results\""]
        .into_iter()
        .flat_map(find);
    own.min()
        .is_some_and(|own| find("\"testResults\"").is_none_or(|jests| own < jests))
}

pub fn parse(source: impl Read, dir: &Path) -> Result<Invocation, Flaw> {
    let CtrfResults { summary, tests } = source::json::<CtrfReport>(source)?.results;
    let tests = tests.into_iter().map(|test| test.into_test(dir)).collect();
    Invocation::of_counted(tests, [summary.tests, summary.failed], Vec::new())
}

impl CtrfTest {
    fn into_test(self, dir: &Path) -> TestCase {
        let plain = |text: Option<String>| message::plain(&text.unwrap_or_default());
        let (told, trace) = (plain(self.message), plain(self.trace));
        let status = match self.status.to_ascii_lowercase().as_str() {
            "passed" => Status::Pass,
            "failed" => Status::Fail,
            "skipped" | "pending" => Status::Skip,
            // It stands for whatever the reporter has no word for.
            "other" if told.is_empty() && trace.is_empty() => Status::Skip,
            _ => Status::Error,
        };
        let own_name = message::plain(&self.name);
        let mut names = match self.suite {
            Some(SuiteNames::Joined(name)) => name.split(" > ").map(str::to_owned).collect(),
            Some(SuiteNames::Apart(names)) => names,
            None => Vec::new(),
        };
        names.retain(|group| !own_name.contains(group));
        names.push(own_name.clone());
        let file = self.file_path.filter(|path| !path.is_empty());
        TestCase {
            name: message::plain(&names.join(" ")),
            selector: Some(own_name),
            variant: self.browser.filter(|name| !name.is_empty()),
            file: file.map(|path| files::normalize(&dir.join(files::typed_path(&path)))),
            line: self.line.filter(|line| *line > 0),
            status,
            duration: self.duration,
            message: message::without_stack(if told.is_empty() { &trace } else { &told }),
            trace: if trace.is_empty() { told } else { trace },
            ..TestCase::default()
        }
    }
}
