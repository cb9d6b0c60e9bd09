//! Tells a script for trying something by hand, such as `scripts/test-email.js`, from a suite.

use super::credit;
use super::left_out::Reason;
use super::needs::uses_a_service;
use crate::base::files;
use crate::runners::{RunnerCall, TestFile};
use crate::source::language::test_files;

const ASSERTIONS: &[&str] = &["assert", "expect(", "unittest", "pytest"];
const FAILURES: &[&str] = &["exit(", "exitCode", "exit ", "throw ", "raise "];
const PRINTING: &[&str] = &["console.log(", "print("];

/// Why `calls` are for running by hand, if each is such a script. `tests` are the repo's test files.
pub fn need(calls: &[RunnerCall], tests: &[TestFile]) -> Option<Reason> {
    let each = calls.iter().map(|call| need_of_call(call, tests));
    each.collect::<Option<Vec<_>>>()?.pop()
}

fn need_of_call(call: &RunnerCall, tests: &[TestFile]) -> Option<Reason> {
    let script = credit::own_file(call).filter(|_| call.runner.is_none())?;
    let credit = credit::of(std::slice::from_ref(call), tests);
    if credit.iter().any(|at| tests[*at].path != script) {
        return None;
    }
    let text = files::text_or_empty(&script);
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    if test_files::calls_a_server(&text) {
        Some(Reason::Browser)
    } else if has(ASSERTIONS) {
        None
    } else if uses_a_service(&text) || text.contains("dotenv") {
        Some(Reason::Services)
    } else {
        (has(PRINTING) && !has(FAILURES)).then_some(Reason::Apart)
    }
}
