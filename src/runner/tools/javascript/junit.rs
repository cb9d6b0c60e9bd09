//! Asks the runners that cannot be hooked, and take an option for a JUnit report instead.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::files;
use crate::runner::results::junit::{self, Case};
use crate::runner::{Invocation, Probe, Status, TestCase};
use crate::shell;

/// Makes `program test` start with `options`, whose last takes the report's path, unless it is given `rival`.
pub fn ask(probe: &mut Probe, program: &str, options: &str, rival: &str) -> io::Result<()> {
    let folder = probe.path(program);
    fs::create_dir_all(&folder)?;
    let folder = shell::quote(&folder.to_string_lossy());
    let shim = format!(
        r#"case " $* " in *" {rival}"*) real "$@" ;; esac
[ "$1" = test ] && [ -n "$REGRESS_EVENTS" ] || real "$@"
leave
shift
pwd -P > {folder}/$$.dir
real test {options}={folder}/$$.xml "$@""#
    );
    probe.shim(program, &shim)
}

/// One invocation for each report. `convert` gets the folder in which the runner was started.
///
/// A report lists tests that the name `filter` left out as skipped, although the runner's summary does not count them.
pub fn read(
    probe: &Probe,
    program: &str,
    filter: Option<&str>,
    convert: fn(Case, &Path) -> TestCase,
) -> Vec<Invocation> {
    let filter = filter.and_then(|filter| Regex::new(filter).ok());
    let is_counted = |test: &TestCase| {
        let name = test.selector_or_name();
        test.status != Status::Skip || filter.as_ref().is_none_or(|filter| filter.is_match(name))
    };
    let mut starts = files::entries(&probe.path(program));
    starts.retain(|path| path.extension().is_some_and(|ending| ending == "dir"));
    let invocation = |start: &PathBuf| {
        let dir = fs::read_to_string(start).unwrap_or_default();
        let dir = Path::new(dir.trim_end_matches('\n'));
        let mut tests = Vec::new();
        let finished = junit::read(&start.with_extension("xml"), |case| {
            tests.extend(Some(convert(case, dir)).filter(is_counted))
        })
        .is_ok();
        Invocation {
            tests,
            finished,
            ..Invocation::default()
        }
    };
    starts.iter().map(invocation).collect()
}
