//! The Common Test Report Format, which is JSON.

use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::source::{self, Flaw};
use super::{Invocation, Status, TestCase, duration_of, message};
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
    tests: Value,
    failed: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CtrfTest {
    name: String,
    status: String,
    #[serde(default)]
    duration: Value,
    suite: Option<SuiteNames>,
    message: Option<String>,
    trace: Option<String>,
    file_path: Option<String>,
    #[serde(default)]
    line: Value,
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
    let report: CtrfReport = source::json_or(source, Flaw::Malformed)?;
    let CtrfResults { summary, tests } = report.results;
    let tests = tests.into_iter().map(|test| test.into_test(dir)).collect();
    let counts = [summary.tests, summary.failed].map(|it| number(&it).unwrap_or(0.0) as usize);
    Invocation::of_counted(tests, counts, Vec::new())
}

/// A script may write 4 as `4.0` or `"4"`.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

impl CtrfTest {
    fn into_test(self, dir: &Path) -> TestCase {
        let plain = |text: Option<String>| message::plain(&text.unwrap_or_default());
        let (told, trace) = (plain(self.message), plain(self.trace));
        let status = match self.status.trim().to_ascii_lowercase().as_str() {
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
            line: number(&self.line)
                .map(|line| line as u32)
                .filter(|line| *line > 0),
            status,
            duration: number(&self.duration).and_then(|it| duration_of(it / 1000.0)),
            message: message::without_stack(if told.is_empty() { &trace } else { &told }),
            trace: if trace.is_empty() { told } else { trace },
            ..TestCase::default()
        }
        .with_outcome(&self.status)
    }
}
