//! What a test's result on the code of the base proves.

use std::path::Path;

use regex::regex;

use crate::execute::checkout::{Checkout, doubt};
use crate::execute::{RunRecord, last_words};
use crate::plan::Job;
use crate::runners::{Status, TestCase};
use crate::source::language::Language;
use crate::workflows::guard::PathRole;
use crate::workflows::verdict::{Failure, ProofStatus};

#[derive(Debug, Clone)]
pub struct Finding {
    pub status: ProofStatus,
    pub output: String,
    /// The name of the case that shows it.
    pub case: Option<String>,
}

impl Finding {
    pub fn of(status: ProofStatus, output: &str) -> Self {
        Self {
            status,
            output: output.to_owned(),
            case: None,
        }
    }

    pub fn unknown(reason: &str) -> Self {
        Self::of(ProofStatus::Unknown, reason)
    }
}

/// One run there.
pub struct AtBase {
    record: RunRecord,
    failures: Vec<Failure>,
    /// Why a failure may be the checkout's fault.
    doubt: Option<String>,
}

impl AtBase {
    pub fn new(record: RunRecord, checkout: &Checkout, job: &Job) -> Self {
        let mut failures = Failure::all(&record);
        (failures.iter_mut()).for_each(|it| it.message = checkout.as_today(&it.message));
        let doubt = || doubt::found_up(&record.found_up).or_else(|| checkout.doubt(job));
        Self {
            doubt: (!record.exited_zero()).then(doubt).flatten(),
            failures,
            record,
        }
    }

    /// For the test in `file` that has `cases` today. `None` if the run says nothing of it.
    pub fn of_test(&self, file: &Path, cases: &[&TestCase]) -> Option<Finding> {
        let is_own = |name: &str, place: Option<&Path>| {
            place.is_none_or(|it| it == file) && cases.iter().any(|it| it.name == name)
        };
        let failed = (self.failures.iter()).filter(|it| is_own(&it.name, it.file.as_deref()));
        // Of a test and its subtests, the one with the longer name has the message.
        let failed = failed.min_by_key(|it| {
            (
                of_failure(it),
                it.message.is_empty(),
                usize::MAX - it.name.len(),
            )
        });
        if let Some(failure) = failed.filter(|it| !it.outside_tests) {
            return Some(Finding {
                case: Some(failure.name.clone()),
                ..self.unless_doubted(of_failure(failure), &failure.message)
            });
        }
        let root = &self.record.job.suite.root;
        let all = self.record.results().tests();
        let own = Vec::from_iter(all.filter(|it| is_own(&it.name, it.file_in(root).as_deref())));
        let has_passed = |case: &&TestCase| {
            own.iter()
                .any(|it| it.name == case.name && it.status == Status::Pass)
        };
        if cases.iter().all(has_passed) {
            return Some(Finding::of(ProofStatus::PassesWithoutChange, ""));
        }
        let mut unloaded = self.failures.iter().filter(|it| it.outside_tests);
        match unloaded.find(|it| it.file.as_deref() == Some(file)) {
            Some(failure) => Some(self.of_unloaded(failure)),
            None if own.iter().any(|it| it.status == Status::Skip) => {
                Some(Finding::unknown("It is skipped at the base."))
            }
            None if own.is_empty() => None,
            None => Some(Finding::unknown(
                "Some of its cases do not exist at the base.",
            )),
        }
    }

    /// For a test of the only file that was asked for, of which the run says nothing.
    pub fn of_unseen(&self) -> Finding {
        let output = String::from_utf8_lossy(&self.record.output);
        let output = anstream::adapter::strip_str(&output).to_string();
        let sign = || {
            output
                .lines()
                .find(|it| lacks_name(it) || does_not_compile(it))
        };
        match self.failures.iter().find(|it| it.outside_tests) {
            Some(failure) => self.of_unloaded(failure),
            None if self.record.exited_zero() => Finding::unknown("It does not run at the base."),
            None => {
                match sign().filter(|_| self.failures.is_empty() && self.record.end.is_exit()) {
                    Some(line) => self.unless_doubted(
                        ProofStatus::NewInterface,
                        &crate::base::secrets::masked(line.trim()),
                    ),
                    None => Finding::unknown(&format!(
                        "The run at the base did not come to it: {}",
                        last_words(&self.record)
                    )),
                }
            }
        }
    }

    fn of_unloaded(&self, failure: &Failure) -> Finding {
        let text = format!("{}\n{}", failure.message, failure.trace);
        if lacks_name(&text) || does_not_compile(&text) {
            self.unless_doubted(ProofStatus::NewInterface, &failure.message)
        } else if is_inside_code(failure) {
            self.unless_doubted(ProofStatus::Proven, &failure.message)
        } else {
            Finding::unknown(&format!(
                "It cannot be loaded at the base: {}",
                failure.headline()
            ))
        }
    }

    fn unless_doubted(&self, status: ProofStatus, output: &str) -> Finding {
        match &self.doubt {
            Some(doubt) => Finding::unknown(&format!(
                "It fails at the base, but {}.",
                doubt.trim_end_matches('.')
            )),
            None => Finding::of(status, output),
        }
    }
}

fn of_failure(failure: &Failure) -> ProofStatus {
    // There, a missing name would have kept it from running.
    let language = failure.file.as_deref().and_then(Language::of);
    let is_compiled = matches!(
        language,
        Some(Language::Go | Language::Rust | Language::Jvm)
    );
    match !is_compiled && lacks_name(&failure.message) && !is_inside_code(failure) {
        true => ProofStatus::NewInterface,
        false => ProofStatus::Proven,
    }
}

fn is_inside_code(failure: &Failure) -> bool {
    (failure.frames.first()).is_some_and(|it| PathRole::of(&it.file) == PathRole::Production)
}

fn lacks_name(message: &str) -> bool {
    let missing = regex!(
        r"(?x)
        ModuleNotFoundError | ImportError | NameError | has\ no\ attribute | does\ not\ have\ the\ attribute
        | unexpected\ keyword\ argument | is\ not\ (a\ function|a\ constructor|defined)
        | (Cannot|Could\ not)\ (find|resolve)\ (module|package) | Failed\ to\ (resolve|load)\ (import|url)
        | does\ not\ provide\ an\ export | Named\ export\ .*\ not\ found | ERR_PACKAGE_PATH_NOT_EXPORTED
        | undefined\ (local\ variable|method) | uninitialized\ constant | cannot\ load\ such\ file
        | Call\ to\ undefined | Class\ .*\ not\ found"
    );
    // What the code under test has returned lacks it, and that is a fault.
    let of_nothing = regex!(r"'NoneType' object|for nil\b");
    (message.lines()).any(|line| missing.is_match(line) && !of_nothing.is_match(line))
}

fn does_not_compile(message: &str) -> bool {
    let sign = regex!(
        r"(?m)^error(\[E\d+\])?: |error\[E\d+\]|could not compile|\[(build|setup) failed\]|\.go:\d+:\d+: |COMPILATION ERROR|cannot find symbol|Compilation failed|\bTS\d{4,5}\b"
    );
    sign.is_match(message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workflows::verdict::Frame;

    fn status(message: &str, frame: &str) -> ProofStatus {
        of_failure(&Failure {
            message: message.to_owned(),
            frames: Vec::from_iter(Frame::parse(frame)),
            ..Failure::default()
        })
    }

    #[test]
    fn only_a_name_that_the_test_itself_misses_is_a_new_interface() {
        let missing = "AttributeError: module 'hall' has no attribute 'rows'";
        assert_eq!(
            status(missing, "tests/test_a.py:3"),
            ProofStatus::NewInterface
        );
        assert_eq!(status(missing, "hall.py:3"), ProofStatus::Proven);
        let of_none = "AttributeError: 'NoneType' object has no attribute 'rows'";
        assert_eq!(status(of_none, "tests/test_a.py:3"), ProofStatus::Proven);
        assert_eq!(
            status("assert 1 == 2", "tests/test_a.py:3"),
            ProofStatus::Proven
        );
    }
}
