//! The Test Anything Protocol, among whatever else a command prints.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use regex::regex;

use super::message::{self, append};
use super::{FailureText, Invocation, Status, TestCase, Unlisted, duration_of};
use crate::base::files;
use crate::base::words::lists;
use crate::source::language::Language;

/// A text with a [`TapDocument::is_evident`] holds one of these. The `m` ends an escape for colour.
pub const EVIDENCE: &[&str] = &["\n1..", "m1..", "TAP version ", "Bail out!"];

/// Each level of subtests walks over all below it.
const DEEPEST_INDENT: usize = 256;

/// The keys of a YAML block that say where, how long or of what sort, and not what went wrong.
const CIRCUMSTANCES: &str = "duration_ms duration time location at file line column stack source test type \
    failureType code name operator compare assertion severity exitCode signal stdout stderr";

/// What one program printed, from its version line or plan to its end.
#[derive(Debug, Default)]
pub struct TapDocument {
    pub points: Vec<Point>,
    has_version: bool,
    plan: Option<usize>,
    /// The plan came last, so nothing more belongs to it.
    is_closed: bool,
    /// The points that count towards the plan: those outside subtests.
    counted: usize,
    /// The groups of subtests that are open, outermost first.
    groups: Vec<Subtests>,
    /// The subtests that were planned, and never came.
    missing_subtests: usize,
    has_bailed_out: bool,
    is_from_tape: bool,
}

#[derive(Debug, Default)]
struct Subtests {
    indent: usize,
    plan: usize,
    counted: usize,
}

#[derive(Debug, Default)]
pub struct Point {
    pub number: Option<usize>,
    pub test: TestCase,
    indent: usize,
    /// How many points were before its first subtest.
    first_child: usize,
    /// The last comment before it, which is how tape names a test.
    heading: String,
    yaml: String,
    /// It states an error other than that its subtests failed.
    has_own_error: bool,
}

impl TapDocument {
    /// A line that starts with `ok` proves nothing; a plan or a version line does.
    pub fn is_evident(&self) -> bool {
        self.has_version || self.plan.is_some() || self.has_bailed_out
    }

    pub fn is_finished(&self) -> bool {
        !self.has_bailed_out && self.plan.is_some_and(|plan| self.counted >= plan)
    }

    /// `None` without a plan.
    pub fn unlisted(&self) -> Option<Unlisted> {
        let missing = self.plan?.saturating_sub(self.counted);
        Some(Unlisted {
            tests: missing.saturating_add(self.missing_subtests),
            failed: 0,
        })
    }

    pub fn into_invocation(self) -> Invocation {
        let (finished, unlisted) = (self.is_finished(), self.unlisted());
        let is_overrun = self.plan.is_some_and(|plan| self.counted > plan);
        let tests = Vec::from_iter(self.points.into_iter().map(|point| point.test));
        Invocation {
            cut_short: self.has_bailed_out,
            other_fault: is_overrun.then(|| "more tests ran than were planned".to_owned()),
            ..Invocation::of_report(tests, finished, unlisted)
        }
    }

    /// The group of a point or plan at `indent`, which ends all that are deeper.
    fn group_at(&mut self, indent: usize) -> Option<&mut Subtests> {
        while let Some(ended) = self.groups.pop_if(|group| group.indent > indent) {
            let missing = ended.plan.saturating_sub(ended.counted);
            self.missing_subtests = self.missing_subtests.saturating_add(missing);
        }
        if indent > self.groups.last().map_or(0, |group| group.indent) {
            self.groups.push(Subtests {
                indent,
                ..Subtests::default()
            });
        }
        self.groups.last_mut()
    }
}

/// The documents in `lines`. Paths are taken to start at `dir`.
pub fn parse(lines: impl Iterator<Item = String>, dir: &Path) -> Vec<TapDocument> {
    let mut parser = TapParser {
        dir,
        done: Vec::new(),
        document: TapDocument::default(),
        last: None,
        yaml_indent: None,
        heading: String::new(),
    };
    lines.for_each(|line| parser.line(&line));
    parser.next_document();
    parser.done
}

struct TapParser<'a> {
    dir: &'a Path,
    done: Vec<TapDocument>,
    document: TapDocument,
    /// The point whose diagnostics may still follow.
    last: Option<Point>,
    yaml_indent: Option<usize>,
    heading: String,
}

impl TapParser<'_> {
    fn line(&mut self, line: &str) {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if let (Some(block), Some(last)) = (self.yaml_indent, &mut self.last) {
            let is_inside = text.is_empty() || indent > block || (indent == block && text != "...");
            if is_inside {
                return append(&mut last.yaml, line.get(block..).unwrap_or_default());
            }
            self.yaml_indent = None;
        }
        if let Some(point) = Point::parse(text, indent.min(DEEPEST_INDENT)) {
            self.point(point);
        } else if let Some(comment) = text.strip_prefix('#') {
            self.comment(comment);
        } else if text == "---" && self.last.as_ref().is_some_and(|last| indent > last.indent) {
            self.yaml_indent = Some(indent);
        } else if let Some(reason) = text.strip_prefix("Bail out!") {
            self.bail_out(reason);
        } else if indent == 0 && text.starts_with("TAP version ") {
            self.next_document();
            self.document.has_version = true;
        } else if let Some(plan) = plan(text).filter(|_| indent == 0) {
            if self.document.plan.is_some() {
                self.next_document();
            }
            self.add_last_point();
            self.document.plan = Some(plan);
            self.document.is_closed = self.document.counted > 0 || plan == 0;
        } else if let Some(plan) = plan(text)
            && let Some(group) = self.document.group_at(indent.min(DEEPEST_INDENT))
        {
            group.plan = plan;
        }
    }

    fn point(&mut self, point: Point) {
        self.add_last_point();
        let starts_anew = point.indent == 0
            && point.number == Some(1)
            && self.document.counted > 0
            && self
                .document
                .plan
                .is_none_or(|plan| self.document.counted >= plan);
        if self.document.is_closed || starts_anew {
            self.next_document();
        }
        self.document.counted += usize::from(point.indent == 0);
        if let Some(group) = self.document.group_at(point.indent) {
            group.counted += 1;
        }
        let points = &self.document.points;
        let first_child = points
            .iter()
            .rposition(|earlier| earlier.indent <= point.indent)
            .map_or(0, |sibling| sibling + 1);
        self.last = Some(Point {
            first_child,
            heading: self.heading.clone(),
            ..point
        });
    }

    fn comment(&mut self, comment: &str) {
        let comment = comment.strip_prefix(' ').unwrap_or(comment);
        if comment.starts_with("Subtest") {
            return self.add_last_point();
        }
        // Only tape aligns its summary this way.
        self.document.is_from_tape |= comment.starts_with("pass  ") && self.document.has_version;
        self.heading = message::plain(message::shared(comment));
        if let Some(last) = self
            .last
            .as_mut()
            .filter(|last| last.test.has_failed() && last.yaml.is_empty())
        {
            append(&mut last.test.trace, comment);
        }
    }

    fn bail_out(&mut self, reason: &str) {
        self.add_last_point();
        let document = &mut self.document;
        let is_first = !std::mem::replace(&mut document.has_bailed_out, true);
        if is_first && !document.points.iter().any(|point| point.test.has_failed()) {
            document.points.push(Point {
                test: TestCase::outside("Bail out!", message::plain(reason)),
                ..Point::default()
            });
        }
    }

    /// Adds the last point. One with subtests only names them, unless it failed and none of them did.
    fn add_last_point(&mut self) {
        let Some(mut point) = self.last.take() else {
            return;
        };
        let is_test = point.describe(self.dir);
        let children = self
            .document
            .points
            .get_mut(point.first_child..)
            .unwrap_or_default();
        for child in children.iter_mut() {
            child.indent = point.indent;
            if child.test.name.len() < message::LONGEST_SHARED {
                child.test.name = format!(
                    "{} > {}",
                    message::shared(&point.test.name),
                    child.test.name
                );
            }
            if point.test.status == Status::Skip && child.test.has_failed() {
                child.test.status = Status::Skip;
            }
        }
        let failed_child = children.iter_mut().find(|child| child.test.has_failed());
        let adds_failure = point.test.has_failed() && failed_child.is_none();
        if let Some(child) = failed_child.filter(|_| point.has_own_error) {
            child.test.later_failures.push(FailureText {
                message: point.test.message.clone(),
                trace: point.test.trace.clone(),
            });
        }
        if adds_failure || (is_test && children.is_empty()) {
            self.document.points.push(point);
        }
    }

    fn next_document(&mut self) {
        self.add_last_point();
        self.heading.clear();
        let mut document = std::mem::take(&mut self.document);
        if document.is_from_tape {
            for Point { test, heading, .. } in &mut document.points {
                test.name = format!("{heading} {}", test.name).trim().to_owned();
            }
        }
        if document.is_evident() || document.counted > 0 {
            self.done.push(document);
        }
    }
}

fn plan(text: &str) -> Option<usize> {
    let count = text.strip_prefix("1..")?.split('#').next()?;
    count.trim_end().parse().ok()
}

impl Point {
    fn parse(text: &str, indent: usize) -> Option<Self> {
        let directive =
            regex!(r"(?:^|\s)#\s*(?:(?i-u:skip|todo)\S*\s*(?<reason>.*)|time=(?<ms>[0-9.]+)ms)$");
        let (status, rest) = match text.strip_prefix("not ") {
            Some(rest) => (Status::Fail, rest),
            None => (Status::Pass, text),
        };
        // `go test` starts a line with `ok`, two spaces and a tab.
        let rest = rest
            .strip_prefix("ok")
            .filter(|rest| rest.is_empty() || (rest.starts_with(' ') && !rest.starts_with("  \t")))?
            .trim_start();
        let (first, after) = rest.split_once(' ').unwrap_or((rest, ""));
        let number = first.parse().ok();
        let mut name = if number.is_some() { after } else { rest };
        let mut test = TestCase {
            status,
            ..TestCase::default()
        };
        if let Some(directive) = directive.captures(name) {
            name = &name[..directive.get_match().start()];
            test.duration = directive
                .name("ms")
                .and_then(|ms| milliseconds(ms.as_str()));
            if let Some(reason) = directive.name("reason") {
                test.status = Status::Skip;
                test.message = message::plain(reason.as_str());
            }
        }
        let name = name
            .trim()
            .strip_prefix("- ")
            .unwrap_or(name)
            .replace(r"\#", "#")
            .replace(r"\\", r"\");
        test.name = match (message::plain(&name), number) {
            (name, Some(number)) if name.is_empty() || name == "-" => format!("test {number}"),
            (name, _) => name,
        };
        Some(Self {
            number,
            test,
            indent,
            ..Self::default()
        })
    }

    /// Takes in the diagnostics, and tells whether this is a test and not a group or file.
    fn describe(&mut self, dir: &Path) -> bool {
        let yaml = std::mem::take(&mut self.yaml);
        let fields = fields(&yaml);
        let field = |names: &[&str]| {
            names
                .iter()
                .find_map(|name| fields.get(*name))
                .map(String::as_str)
        };
        let test = &mut self.test;
        test.duration = field(&["duration_ms"])
            .and_then(milliseconds)
            .or(test.duration);
        if test.has_failed() {
            let values = [
                ("expected", &["expected", "wanted", "expect"]),
                ("actual", &["actual", "found", "got"]),
            ];
            let statements = ["message", "error", "diff"];
            let is_further = |key: &str| {
                !lists(CIRCUMSTANCES, key)
                    && !statements.contains(&key)
                    && !values.iter().any(|(_, names)| names.contains(&key))
            };
            let further = (fields.iter())
                .filter(|(key, _)| is_further(key))
                .map(|(key, value)| format!("{key}: {value}"));
            let values = values
                .into_iter()
                .filter_map(|(label, names)| Some(format!("{label}: {}", field(names)?)));
            let lines: Vec<String> = (statements.iter())
                .filter_map(|key| fields.get(key).cloned())
                .chain(values)
                .chain(further)
                .collect();
            self.has_own_error = field(&["message", "error"]).is_some()
                && field(&["failureType"]) != Some("subtestsFailed");
            test.trace = message::plain(field(&["stack"]).unwrap_or(&test.trace));
            test.message = message::plain(&lines.join("\n"));
            if test.message.is_empty() {
                test.message = message::without_stack(&test.trace);
            }
        }
        let comments = Some(test.trace.as_str()).filter(|_| yaml.is_empty());
        if let Some((file, line)) = field(&["location", "at"]).or(comments).and_then(place) {
            test.file = Some(files::normalize(&dir.join(file)));
            test.line = Some(line);
        }
        // Node reports a file without tests as a test.
        let is_file = field(&["duration_ms"]).is_some()
            && Language::of(Path::new(&test.name)) == Some(Language::JavaScript)
            && dir.join(&test.name).is_file();
        field(&["type"]) != Some("suite") && !is_file
    }
}

/// The outermost keys of a YAML block and their text. Producers write invalid YAML too often for a real parser.
fn fields(yaml: &str) -> BTreeMap<&str, String> {
    let margin = yaml.len() - yaml.trim_start_matches(' ').len();
    let mut fields: Vec<(&str, String)> = Vec::new();
    for line in yaml
        .lines()
        .map(|line| line.get(margin..).unwrap_or_default())
    {
        match (
            line.split_once(':').filter(|_| !line.starts_with(' ')),
            fields.last_mut(),
        ) {
            (Some((key, value)), _) => {
                let value = value.trim();
                let unquoted = ['\'', '"']
                    .into_iter()
                    .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
                let starts_block = matches!(value.trim_end_matches(['-', '+']), "|" | ">");
                let text = (!starts_block).then(|| unquoted.unwrap_or(value));
                fields.push((key, text.unwrap_or_default().to_owned()));
            }
            (None, Some((_, value))) => {
                value.extend(["\n", line.strip_prefix("  ").unwrap_or(line)])
            }
            (None, None) => {}
        }
    }
    fields
        .into_iter()
        .map(|(key, value)| (key, value.trim().to_owned()))
        .collect()
}

/// A file and line as Node, tape, node-tap, Perl and Bats write them.
fn place(text: &str) -> Option<(&str, u32)> {
    let forms = [
        regex!(r"^(?:.*? \()?(?:file://)?(.+?):([0-9]+)(?::[0-9]+)?\)?$"),
        regex!(r"(?s)file(?:Name)?: ([^\n]+).*line(?:Number)?: ([0-9]+)"),
        regex!(r"(?:\sat|in test file) (.+?),? line ([0-9]+)"),
    ];
    let (_, [file, line]) = forms.iter().find_map(|form| form.captures(text))?.extract();
    Some((file, line.parse().ok()?)).filter(|_| Path::new(file).extension().is_some())
}

fn milliseconds(text: &str) -> Option<Duration> {
    duration_of(text.parse::<f64>().ok()? / 1000.0)
}
