//! What tox, nox and `hatch test` share: they are hosts, which start another runner in an environment of their own.
//!
//! The environment is the host's to build, so a narrowed command is a call of the host too.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::hooks;
use super::pytest::{self, Pytest};
use crate::base::shell::{self, Word};
use crate::base::words::{mentions, name_parts};
use crate::model::target::Target;
use crate::runners::arguments::Arguments;
use crate::runners::{
    CallSelection, Hook, NarrowedCall, NonTestCommand, PathPattern, Profile, ProgramCall,
    RunnerCall, Scope, Shim, ShimCall, StepKind, TestCase, launcher, non_test, recognize, signs,
};
use crate::source::language::Language;

const HOOKS: &[Hook] = &[
    Hook::new("regress_host.py", include_str!("regress_host.py")).after(&[
        "tox",
        "nox",
        "hatch.cli",
    ]),
    Hook::new(ISOLATED, include_str!("regress_isolated.py")),
];

const ISOLATED: &str = "regress_isolated.py";

const SHIM: Shim = Shim {
    programs: &["tox", "nox", "hatch"],
    run: start_with_hooks,
};

pub const fn profile(commands: &'static [&'static str]) -> Profile {
    Profile {
        starts_others: true,
        enters: is_named,
        hooks: HOOKS,
        shims: &[SHIM],
        ..super::profile(commands)
    }
}

/// pipx installs a script with `#!python -E`, which keeps `PYTHONPATH` from it.
fn start_with_hooks(mut launch: ShimCall) -> io::Result<u8> {
    let mut first_line = String::new();
    let script = std::fs::File::open(&launch.real)?.take(4096);
    BufReader::new(script).read_line(&mut first_line).ok();
    let python =
        (first_line.strip_prefix("#!")).and_then(|line| line.trim_end().strip_suffix(" -E"));
    if let Some(python) = python.filter(|_| launch.is_asked()) {
        let starter = launch.path(hooks::FOLDER).join(ISOLATED);
        let script = std::mem::replace(&mut launch.real, python.into());
        (launch.arguments).splice(..0, ["-E".into(), starter.into(), script.into()]);
    }
    hooks::restore_path(launch)
}

/// Commands that a host runs one after the other: an environment of tox, or a session of nox.
pub struct HostedRun {
    /// The call of the host that runs only these, without arguments for them.
    pub start: Vec<Word>,
    pub dir: PathBuf,
    pub lines: Vec<HostedLine>,
}

#[derive(Clone, PartialEq)]
pub struct HostedLine {
    pub words: Vec<Word>,
    /// If it takes the arguments that follow the host's `--`, the words that it has beside them.
    pub fixed: Option<Vec<Word>>,
}

/// A line that starts a runner.
pub struct Guest<'a> {
    pub run: &'a HostedRun,
    pub index: usize,
    pub call: RunnerCall,
}

impl HostedRun {
    pub fn has_runner(&self, host: &Scope) -> bool {
        self.guests(host).next().is_some()
    }

    /// Whether a line is neither a runner nor a known check.
    pub fn may_change_files(&self, host: &Scope) -> bool {
        let is_harmless = |line: &&HostedLine| {
            let (words, scope) = (line.words.clone(), host.clone());
            let call = launcher::strip(ProgramCall { words, scope });
            call.program() == "coverage"
                || non_test::of(&call).is_some_and(NonTestCommand::is_check)
        };
        self.guests(host).count() + self.lines.iter().filter(is_harmless).count() < self.lines.len()
    }

    fn guests(&self, host: &Scope) -> impl Iterator<Item = Guest<'_>> {
        let scope = Scope {
            launcher: Vec::new(),
            ..host.in_dir(&self.dir)
        };
        let lines = self.lines.iter().enumerate();
        lines.filter_map(move |(index, line)| {
            let (words, scope) = (line.words.clone(), scope.clone());
            let call = launcher::strip(ProgramCall { words, scope });
            // A host that started itself would be followed for ever.
            let is_host = SHIM.programs.contains(&call.program());
            match Some(&call).filter(|_| !is_host).and_then(recognize)? {
                StepKind::Tests(call) => Some(Guest {
                    run: self,
                    index,
                    call: *call,
                }),
                _ => None,
            }
        })
    }
}

impl Guest<'_> {
    /// The whole line that starts its runner as `words`.
    pub fn line_with(&self, words: &[Word]) -> Vec<Word> {
        let line = &self.run.lines[self.index].words;
        [&line[..line.len() - self.call.command.words.len()], words].concat()
    }

    /// The lines of its run that start no runner, and come before it.
    pub fn preparations(&self) -> impl Iterator<Item = &HostedLine> {
        let guests = Vec::from_iter(self.run.guests(&self.call.command.scope).map(|it| it.index));
        let earlier = self.run.lines[..self.index].iter().enumerate();
        earlier.filter_map(move |(index, line)| (!guests.contains(&index)).then_some(line))
    }

    /// Whether its run has no other runner, and no other line that takes arguments.
    pub fn is_alone(&self) -> bool {
        let mut lines = self.run.lines.iter().enumerate();
        self.run.guests(&self.call.command.scope).count() == 1
            && lines.all(|(index, line)| index == self.index || line.fixed.is_none())
    }

    pub fn later_lines(&self) -> &[HostedLine] {
        &self.run.lines[self.index + 1..]
    }

    /// The call of the host whose arguments start its runner as `words`, if there are such.
    pub fn through_arguments(&self, words: &[Word]) -> Option<Vec<Word>> {
        let mut arguments = self.line_with(words);
        for word in self.run.lines[self.index].fixed.as_ref()? {
            arguments.remove(arguments.iter().position(|other| other.text == word.text)?);
        }
        Some([&self.run.start[..], &[Word::literal("--")], &arguments].concat())
    }

    /// The runner's own narrowed calls.
    pub fn narrowed(&self, targets: &[&Target]) -> Vec<NarrowedCall> {
        (self.call.runner).map_or(Vec::new(), |runner| runner.narrow(&self.call, targets))
    }

    /// For a host whose lines cannot be replaced: by its arguments, or else by options alone, if its runner is pytest.
    pub fn narrowed_in_place(&self, targets: &[&Target]) -> Vec<NarrowedCall> {
        if !self.is_alone() {
            return Vec::new();
        }
        let passed = |narrowed: NarrowedCall| {
            let words = self.through_arguments(&narrowed.words)?;
            Some(NarrowedCall { words, ..narrowed })
        };
        let by_options = || {
            let narrowed = self
                .is_pytest()
                .then(|| pytest::by_options(&self.call, targets))?;
            let words = (self.through_arguments(&narrowed.words))
                .unwrap_or_else(|| self.through_variable(&narrowed.words, &self.run.start));
            Some(vec![NarrowedCall { words, ..narrowed }])
        };
        let exact: Option<Vec<_>> = self.narrowed(targets).into_iter().map(passed).collect();
        exact.or_else(by_options).unwrap_or_default()
    }

    fn is_pytest(&self) -> bool {
        self.call.runner.is_some_and(|runner| runner.is(&Pytest))
    }

    /// `host`, with a variable that gives pytest the options that `words` add to its call.
    fn through_variable(&self, words: &[Word], host: &[Word]) -> Vec<Word> {
        let own = self.call.command.scope.value(pytest::OPTIONS_VARIABLE);
        let added = words
            .iter()
            .filter(|word| !self.call.command.words.contains(word));
        let options = Vec::from_iter(own.into_iter().chain([shell::join(added)])).join(" ");
        let (name, value) = (pytest::OPTIONS_VARIABLE, shell::quote(&options));
        let assignment = Word {
            raw: format!("{name}={value}"),
            ..Word::literal(&format!("{name}={options}"))
        };
        [&[Word::literal("env"), assignment], host].concat()
    }
}

/// The paths of the runners in `runs`, unless something else there may run tests too.
pub fn selection(call: &ProgramCall, runs: &[HostedRun]) -> CallSelection {
    let mut paths = Vec::new();
    for run in runs {
        let guests = Vec::from_iter(run.guests(&call.scope));
        let may_test = |(index, line): (usize, &HostedLine)| {
            guests.iter().all(|guest| guest.index != index)
                && mentions(&shell::join(&line.words), "test tests runtests pytest")
        };
        let has_no_paths = |guest: &Guest| guest.call.roots() == [&call.scope.dir];
        if run.lines.iter().enumerate().any(may_test) || guests.iter().any(has_no_paths) {
            return CallSelection::default();
        }
        paths.extend(
            guests
                .iter()
                .flat_map(|guest| guest.call.roots())
                .map(PathBuf::from),
        );
    }
    CallSelection {
        paths,
        ..CallSelection::default()
    }
}

/// Hands each of `targets` to the runners in `runs` that run its file. `narrow` makes the host's calls for one of them.
pub fn narrow(
    call: &RunnerCall,
    runs: &[HostedRun],
    targets: &[&Target],
    narrow: impl Fn(&Guest, &[&Target]) -> Vec<NarrowedCall>,
) -> Vec<NarrowedCall> {
    let guests = Vec::from_iter(runs.iter().flat_map(|run| run.guests(&call.command.scope)));
    let calls_of = |guest: &Guest| {
        let paths = Vec::from_iter(guest.call.roots().into_iter().map(PathPattern::new));
        let own = Vec::from_iter(targets.iter().copied().filter(|target| {
            (guest.call.runner).is_some_and(|runner| runner.takes(&guest.call, target))
                && (guests.len() == 1 || paths.iter().any(|path| path.matches(&target.file)))
        }));
        match own.is_empty() {
            true => Vec::new(),
            false => narrow(guest, &own),
        }
    };
    guests.iter().flat_map(calls_of).collect()
}

/// `host`, a whole call of the host, with the `failed` tests of the pytest in `runs` left out.
pub fn passing_over(
    call: &RunnerCall,
    runs: &[HostedRun],
    host: &[Word],
    failed: &[&TestCase],
) -> Option<Vec<Word>> {
    let scope = &call.command.scope;
    let was_tried = (scope.variable(pytest::OPTIONS_VARIABLE))
        .is_some_and(|own| own.text.contains("--deselect="));
    let mut guests = runs.iter().flat_map(|run| run.guests(scope));
    let guest = guests.find(Guest::is_pytest).filter(|_| !was_tried)?;
    let words = guest.call.runner?.passing_over(&guest.call, failed)?;
    Some(guest.through_variable(&words, host))
}

/// The words of `call` up to its `--`, less the options in `dropped`; and the words after it.
pub fn split_arguments<'a>(
    call: &'a ProgramCall,
    valued: &str,
    dropped: &str,
) -> (Vec<Word>, &'a [Word]) {
    let end = call.words.iter().position(|word| word == "--");
    let own = Arguments::parse(&call.words[..end.unwrap_or(call.words.len())], valued);
    (
        own.words_where(|argument| !argument.is_option(dropped)),
        end.map_or(&[], |end| &call.words[end + 1..]),
    )
}

/// Whether an environment's name, such as `py312-django` or `tests`, stands for a test run.
pub fn runs_tests(name: &str) -> bool {
    let parts = name_parts(name);
    let is_interpreter = |part: &String| {
        ["py", "pypy", "python"]
            .contains(&part.trim_end_matches(|c: char| c.is_ascii_digit() || c == 't'))
    };
    let is_test = |part: &String| {
        is_interpreter(part)
            || part.starts_with(|c: char| c.is_ascii_digit())
            || ["test", "tests", "unit", "cov"].contains(&part.as_str())
            || signs::frameworks().any(|it| it.language == Language::Python && it.known_as == part)
    };
    parts.iter().any(is_test)
        && !parts.iter().any(|part| {
            ["lint", "mypy", "typing", "docs", "pyright", "style"].contains(&part.as_str())
        })
}

fn is_named(call: &RunnerCall, project: &Path) -> bool {
    call.names(project, &["tox.ini", "noxfile.py"])
}

/// Whether `words` start `program` for one version of something.
pub fn pins_version(words: &[Word], program: &str) -> bool {
    let is_version = |word: &Word| {
        word.text.contains(|c: char| c.is_ascii_digit()) && !word.text.starts_with("python")
    };
    words.iter().any(|word| word == program) && words.iter().any(is_version)
}
