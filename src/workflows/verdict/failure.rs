//! A failed test, with what a reader needs to mend it.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::frames::{Frame, Frames};
use super::{Judgement, Relation, Risk, Room, TestId, Verdict, excerpt, naming};
use crate::base::words::mentions;
use crate::base::{files, secrets, shell};
use crate::command::ShellCommand;
use crate::execute::RunRecord;
use crate::model::check_kind;
use crate::model::issue::Position;
use crate::model::target::Target;
use crate::plan::{Job, TestType};
use crate::runners::results::message::first_filled;
use crate::runners::{Invocation, TestCase};

/// Later failures of a run get its whole command as their rerun: nobody reruns that many one by one.
const MOST_RERUNS: usize = 200;

const MESSAGE_ROOM: Room = Room {
    lines: usize::MAX,
    bytes: 4096,
};

#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Failure {
    /// `None` if it stands for a whole run.
    pub id: Option<TestId>,
    pub name: String,
    /// Relative to the repo's root.
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    /// Of all its failures, and cut if that is long.
    pub message: String,
    /// In the project's own code, the innermost first.
    pub frames: Vec<Frame>,
    pub trace: String,
    /// Each of its failures, whole.
    pub symptoms: Vec<Symptom>,
    pub test_type: TestType,
    pub artifacts: Vec<PathBuf>,
    /// For a shell in the folder of its block.
    pub rerun: String,
    /// It is a compile or collection error rather than a test.
    pub outside_tests: bool,
    /// It stands for a whole run that failed with no failed test.
    pub is_whole_run: bool,
    /// The number of its cluster, counted from 1 over the whole call.
    pub cluster: usize,
    /// What selects it.
    pub target: Option<Target>,
    /// `None` unless verdicts were asked for.
    pub judgement: Option<Judgement>,
    pub relation: Relation,
}

/// One way in which a test failed.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Symptom {
    pub message: String,
    /// In the project's own code, the innermost first.
    pub frames: Vec<Frame>,
}

impl Failure {
    /// The failures of `record`, in their order and not yet clustered.
    pub fn all(record: &RunRecord) -> Vec<Self> {
        let (job, results) = (&record.job, record.results());
        if !results.has_failure() {
            return Vec::new();
        }
        let mut frames = Frames::new(&job.suite.root, &job.command().dir);
        let tests = results.tests_with_invocations();
        let failure =
            |(index, ((invocation, test), id)): (usize, ((&Invocation, &TestCase), TestId))| {
                let symptom = |(message, trace)| Symptom {
                    message: message_of(message, trace),
                    frames: frames.of(message, trace, test),
                };
                let symptoms = Vec::from_iter(test.failures().map(symptom));
                let frames = symptoms.first().map_or(Vec::new(), |it| it.frames.clone());
                let file = test.file_in(&job.suite.root);
                let in_own_file = frames
                    .iter()
                    .rfind(|frame| Some(&frame.file) == file.as_ref());
                let target = test.target().filter(|_| index < MOST_RERUNS);
                let message = test_message(test);
                Self {
                    id: Some(id),
                    name: test.name.clone(),
                    line: test.line.or(in_own_file.map(|frame| frame.line)),
                    file,
                    message: if message.len() > MESSAGE_ROOM.bytes {
                        excerpt(&message, MESSAGE_ROOM).join("\n")
                    } else {
                        message
                    },
                    frames,
                    trace: plain(&test.trace),
                    symptoms,
                    test_type: test_type(job, invocation, test),
                    artifacts: test
                        .artifacts
                        .iter()
                        .map(|path| files::relative(path, &job.suite.root))
                        .collect(),
                    rerun: target
                        .and_then(|target| rerun(&job.suite.command, target, job.shown_folder()))
                        .map_or_else(|| job.shown_command(), |rerun| shell::one_line(&rerun)),
                    outside_tests: test.outside_tests,
                    target: test.target(),
                    ..Self::default()
                }
            };
        tests
            .zip(record.tests_with_ids().map(|(_, id)| id))
            .filter(|((_, test), _)| test.has_failed())
            .enumerate()
            .map(failure)
            .collect()
    }

    /// Stands for a failed run that has no failed test, so that it can get a verdict.
    pub fn of_whole(record: &RunRecord) -> Self {
        Self {
            name: record.job.shown_command(),
            message: crate::execute::last_words(record),
            rerun: record.job.shown_command(),
            outside_tests: true,
            is_whole_run: true,
            ..Self::default()
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        self.judgement.as_ref().map(|judgement| judgement.verdict)
    }

    pub fn is_excused(&self) -> bool {
        self.judgement.as_ref().is_some_and(|it| it.is_excused)
    }

    pub fn risk(&self) -> Risk {
        Risk::of(self.judgement.as_ref(), self.relation.kind)
    }

    /// A file that does not compile or load will not do so next time.
    pub fn may_be_flaky(&self) -> bool {
        !self.outside_tests || self.is_whole_run
    }

    /// Whether `item`, a line that a person wrote, names this test.
    pub fn is_named_by(&self, item: &str) -> bool {
        self.names()
            .any(|name| naming::item_names(item, name, self.file.as_deref()))
    }

    /// What its runner prints, and what selects it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let selector = self.target.as_ref().and_then(Target::selector);
        [&*self.name].into_iter().chain(selector)
    }

    /// The text that holds its frames.
    pub fn stack(&self) -> &str {
        first_filled(&[&self.trace, &self.message])
    }

    /// Where it is declared, as far as that is known.
    pub fn location(&self) -> Option<Position> {
        Some(Position::new(
            self.file.as_ref()?,
            self.line.map(|line| line as usize),
        ))
    }

    /// All its failures as the one that reports show.
    pub fn brief(&self) -> Symptom {
        Symptom {
            message: self.message.clone(),
            frames: self.frames.iter().take(1).cloned().collect(),
        }
    }

    /// Whether it is the test of `earlier` once more, failing in the very same way.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.id == earlier.id && self.symptoms == earlier.symptoms
    }

    /// The first line of the message.
    pub fn headline(&self) -> &str {
        self.message
            .lines()
            .next()
            .unwrap_or("failed without a message")
    }

    /// Whether the cause is plainly mechanical: a missing module or program, or a syntax error in a test.
    pub fn is_fixable(&self) -> bool {
        let is_syntax = ["SyntaxError", "IndentationError", "syntax error"]
            .iter()
            .any(|text| self.message.contains(text));
        let is_in_test = self.outside_tests
            && self
                .frames
                .first()
                .is_none_or(|frame| Some(&frame.file) == self.file.as_ref());
        misses_dependency(&self.message) || (is_syntax && is_in_test)
    }
}

/// Whether `message` says that a module or a program is not there.
pub fn misses_dependency(message: &str) -> bool {
    const SIGNS: [&str; 6] = [
        "cannot find module",
        "cannot find package",
        "no module named",
        "cannot load such file",
        "command not found",
        "no required module provides",
    ];
    let message = message.to_lowercase();
    SIGNS.iter().any(|sign| message.contains(sign))
}

/// Why `test` failed, in full.
pub fn test_message(test: &TestCase) -> String {
    test.failures()
        .map(|(message, trace)| message_of(message, trace))
        .join("\n\n")
}

fn message_of(message: &str, trace: &str) -> String {
    plain(first_filled(&[message.trim(), trace]))
}

/// Secrets are masked before anything is cut, or half of one could remain.
fn plain(text: &str) -> String {
    let text = anstream::adapter::strip_str(text).to_string();
    secrets::masked(text.trim()).into_owned()
}

fn rerun(whole: &ShellCommand, target: Target, cwd: &Path) -> Option<String> {
    let run = whole.narrow(&[target], None).runs.into_iter().next()?;
    let folder = files::relative(&run.dir, cwd);
    Some(if folder == Path::new(".") {
        run.command
    } else {
        format!("{} && {}", shell::cd(&folder), run.command)
    })
}

/// By the map's or the strategy's layer, else by the runner and the path.
pub fn test_type(job: &Job, invocation: &Invocation, test: &TestCase) -> TestType {
    let by_signs = || {
        // A test with no file has its package or class in its name.
        let in_repo = |file: &PathBuf| files::relative(file, &job.suite.root);
        let path = test
            .file
            .as_ref()
            .map_or_else(|| PathBuf::from(&test.name), in_repo);
        let text = path.to_string_lossy();
        let is_cargo_integration = text.ends_with(".rs")
            && path.iter().any(|part| part == "tests")
            && !path.iter().any(|part| part == "src");
        if invocation
            .runner
            .is_some_and(|runner| runner.profile().end_to_end)
            || job.suite.kind == check_kind::CheckKind::E2e
            || mentions(&text, check_kind::END_TO_END)
        {
            TestType::E2e
        } else if is_cargo_integration
            || mentions(&text, "integration")
            || text.ends_with("IT.java")
        {
            TestType::Integration
        } else {
            TestType::Unit
        }
    };
    (test.file.iter().flat_map(|file| file.ancestors()))
        .find_map(|path| job.suite.test_types.get(path))
        .copied()
        .unwrap_or_else(by_signs)
}
