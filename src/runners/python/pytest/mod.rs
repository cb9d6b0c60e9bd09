//! pytest.

mod aim;
mod keyword;
mod listing;
mod narrow;
mod plugin;
pub(super) mod settings;
mod usage;

use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;

pub use self::narrow::by_options;
use self::settings::Configuration;
use super::{hooks, names};
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::{Placement, Target};
use crate::runners::arguments::{Argument, Arguments};
use crate::runners::listing::{Indivisible, ListingCall};
use crate::runners::results::faults;
use crate::runners::setting::RunnerSetting;
use crate::runners::{
    CallSelection, Conventions, FileFilter, Hook, InSource, Invocation, NarrowedCall, Probe,
    Profile, ProgramCall, ProjectFolder, Runner, RunnerCall, Scope, Shim, TestCase, stopping,
};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Pytest;

const PROFILE: Profile = Profile {
    valued: "-k -m -c -p -o -W -n -r --numprocesses --dist --tb --maxfail --durations --ignore --ignore-glob --deselect --rootdir --basetemp \
        --junitxml --junit-xml --cov --cov-report --cov-config --cov-fail-under --timeout --import-mode --color --capture --log-level \
        --ds --reruns --doctest-glob --override-ini --config-file --confcutdir --log-file --log-cli-level --html --alluredir --report-log \
        --durations-min --junit-prefix --pythonwarnings --maxprocesses --tx --rsyncdir --asyncio-mode --base-url --browser --output",
    filters: "-k -m --ignore --ignore-glob --deselect --lf --last-failed",
    variants: "-c --config-file",
    extras: "--doctest-modules --doctest-glob",
    watch: "-f --looponfail",
    update: "--snapshot-update --force-regen --regen-all --inline-snapshot",
    idle: "--co --collect-only --fixtures --markers",
    measuring: "--benchmark-only --codspeed",
    imports: &["import pytest", "from pytest "],
    summaries: &["{} passed", "{} failed", "no tests ran", " skipped in "],
    // These come from the plugins syrupy and pytest-cov.
    faults: &[
        (r"\b[0-9]+ snapshots? unused\.", "a snapshot is obsolete"),
        ("Required test coverage of .* not reached", faults::COVERAGE),
    ],
    skipping: crate::runners::Skipping::ByHook,
    hooks: &[
        Hook::new("regress_pytest.py", include_str!("regress_pytest.py"))
            .after(&["_pytest.config"]),
    ],
    in_source: &[
        InSource {
            setting: "doctest-modules",
            mark: ">>> ",
            in_any_file: false,
        },
        InSource {
            setting: "doctest-glob",
            mark: ">>> ",
            in_any_file: true,
        },
    ],
    own_files: &["pytest.ini", "pytest.toml", ".pytest.ini", ".pytest.toml"],
    section: "pytest",
    no_tests_status: Some(5),
    known_as: "pytest",
    name_filters: "-k",
    bail: Some("--maxfail=1"),
    sharding: "--splits --group",
    is_framework: true,
    started_by: &[
        "pytest.main",
        "pytest.console_main",
        "from pytest import main",
        "\"pytest",
        "'pytest",
        "py.test",
        "-m pytest",
        " pytest -",
        "run pytest",
    ],
    threshold_settings: &[MEASURING, THRESHOLD],
    language_manifests: &["pytest.ini"],
    caches: &[".pytest_cache"],
    enters: |_, _| true,
    shims: &[Shim {
        programs: &["pytest", "py.test"],
        run: hooks::restore_path,
    }],
    ..super::profile(&["pytest", "py.test"])
};

/// Long options after which a word is surely no value.
const SWITCHES: &str = "--verbose --quiet --exitfirst --pyargs --doctest-modules --strict --strict-markers --strict-config --showlocals \
    --no-header --no-cov --cov-branch --cov-append --disable-warnings --lf --ff --last-failed --failed-first --cache-clear";

const THRESHOLD: RunnerSetting = RunnerSetting {
    settings: "--cov-fail-under fail_under --cov-config",
    files: ".coveragerc pyproject.toml setup.cfg tox.ini pytest. .pytest.",
    file_options: "-c --config-file --cov-config",
    variable: Some("PYTEST_ADDOPTS"),
    options: "--cov-fail-under",
};

/// What turns the measuring of coverage on.
const MEASURING: RunnerSetting = RunnerSetting {
    settings: "--cov",
    options: "--cov",
    ..THRESHOLD
};

pub const OPTIONS_VARIABLE: &str = "PYTEST_ADDOPTS";

const STEPWISE: &str = "--sw --stepwise --sw-skip --stepwise-skip --sw-reset --stepwise-reset";

impl Runner for Pytest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    /// It is Python's default, so it answers for the other runners too.
    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        super::convention::choose(folder, &usage::AS_DEFAULT)
    }

    fn outside_ci(&self, words: &[Word], dir: &Path) -> Option<String> {
        (words.first()? == "pytest").then(|| super::outside_ci(words, dir))
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let ignored = settings::ignored(call);
        let names = settings::file_names(&Configuration::of_call(call));
        Box::new(move |file| {
            let is_collected =
                call.selection.paths.contains(&file.path) || names.is_match(&file.path);
            is_collected
                && call.reaches(file)
                && !file.path.ancestors().any(|path| ignored.is_match(path))
        })
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        let path = |word: &Word| file_of(word, &call.scope);
        let configuration = Configuration::of(call, arguments);
        let added = Arguments::parse(&configuration.words("addopts"), PROFILE.valued);
        let given = [arguments, &added]
            .map(|it| split_off_paths(it, &call.scope).1)
            .concat();
        let mut paths = Vec::from_iter(given.iter().filter(|word| !word.expands).map(path));
        if paths.is_empty() && configuration.root == call.scope.dir {
            paths.extend(configuration.words("testpaths").iter().map(path));
        }
        CallSelection {
            paths,
            ..PROFILE.selection_by_options(call, arguments)
        }
    }

    fn takes(&self, call: &RunnerCall, target: &Target) -> bool {
        let has = |option| call.arguments.has(option) || configured_options(call).has(option);
        match Language::of(&target.file) {
            Some(Language::Python) => {
                target.placement != Placement::Documentation || has("--doctest-modules")
            }
            _ => {
                names::is_text(&target.file)
                    && (has("--doctest-glob")
                        || target.file.extension().is_some_and(|ending| ending != "md"))
            }
        }
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        vec![narrow::call(call, targets)]
    }

    fn listing(&self, call: &RunnerCall, _folder: &Path) -> Result<ListingCall, Indivisible> {
        listing::of(call)
    }

    fn leaving_out(
        &self,
        call: &RunnerCall,
        files: &[&Path],
    ) -> Option<Result<Vec<Word>, Indivisible>> {
        Some(listing::leaving_out(call, files))
    }

    fn by_name(&self, call: &RunnerCall, text: &str) -> Option<Vec<Word>> {
        keyword::call(call, text)
    }

    fn going_on(&self, call: &RunnerCall) -> Option<Vec<Word>> {
        let configured = [
            configured_options(call),
            options_in_variable(&call.command.scope),
        ];
        // No option undoes this one.
        if configured.iter().any(|options| options.has(STEPWISE)) {
            return None;
        }
        let options = configured
            .iter()
            .chain([&call.arguments])
            .flat_map(Arguments::iter);
        let is_limited = options
            .filter_map(|(argument, _)| match argument {
                Argument::Option { name, value } if name == "--maxfail" => {
                    Some(value.as_deref() != Some("0"))
                }
                Argument::Option { name, .. }
                    if name == "--exitfirst" || stopping::has_letter(name, 'x') =>
                {
                    Some(true)
                }
                _ => None,
            })
            .last();
        // The last limit that is given holds.
        (is_limited == Some(true) || call.arguments.has(STEPWISE))
            .then(|| call.with_options(STEPWISE, &["--maxfail=0"]))
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let deselect = |test: &&TestCase| format!("--deselect={}", test.name);
        let mut options = failed.iter().map(deselect).dedup().collect_vec();
        let was_tried =
            |option: &String| call.command.words.iter().any(|word| word.text == *option);
        if options.iter().any(was_tried) {
            return None;
        }
        if measures_coverage(call) {
            options.push("--cov-fail-under=0".to_owned());
        }
        Some(call.with_options("", &options))
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        hooks::install(probe)?;
        plugin::ask(probe)
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let mut invocations = probe.events("pytest");
        // A script may ask pytest for its version, and then run other tests.
        if probe.calls_of(self).next().is_some() {
            invocations.extend(probe.events("pytest-idle"));
        }
        invocations
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        names::belongs_to(test, target)
    }
}

/// The file or folder of an operand, which may be a node ID.
fn file_of(word: &Word, scope: &Scope) -> PathBuf {
    scope.path(word.text.split("::").next().unwrap_or_default())
}

/// Whether `call` measures coverage. A part of the suite cannot reach what is asked of the whole.
fn measures_coverage(call: &RunnerCall) -> bool {
    call.arguments.has("--cov") || configured_options(call).has("--cov")
}

fn options_in_variable(scope: &Scope) -> Arguments {
    let value = scope.value(OPTIONS_VARIABLE).unwrap_or_default();
    Arguments::parse(&settings::split(&value), PROFILE.valued)
}

/// The `addopts` that apply to `call`.
fn configured_options(call: &RunnerCall) -> Arguments {
    let overridden = call.arguments.values("-o --override-ini");
    let words = match overridden
        .filter_map(|it| it.strip_prefix("addopts="))
        .last()
    {
        Some(value) => settings::split(value),
        None => Configuration::of_call(call).words("addopts"),
    };
    Arguments::parse(&words, PROFILE.valued)
}

/// The words that are options or their values, and those that say where the tests are.
fn split_off_paths(arguments: &Arguments, scope: &Scope) -> (Vec<Word>, Vec<Word>) {
    let is_code = |path: &Path| Language::of(path) == Some(Language::Python);
    let holds_tests = |word: &Word| {
        let mut files = walkdir::WalkDir::new(scope.path(&word.text))
            .max_depth(3)
            .into_iter()
            .flatten();
        word.text.contains("::")
            || is_code(Path::new(&word.text))
            || files.any(|entry| is_code(entry.path()))
    };
    let (mut options, mut paths) = (Vec::new(), Vec::new());
    let mut may_be_value = false;
    for (argument, words) in arguments.iter() {
        match argument {
            Argument::Operand(word) if !may_be_value || holds_tests(word) => {
                paths.push(word.clone())
            }
            Argument::Separator => {}
            _ => options.extend_from_slice(words),
        }
        // A plugin's option may take a value, and so may the last of several short ones, as in `-xk pay`.
        may_be_value = matches!(argument, Argument::Option { name, value: None }
            if if name.starts_with("--") { !lists(SWITCHES, name) } else { name.ends_with(['k', 'm', 'n', 'p', 'o', 'W']) });
    }
    (options, paths)
}
