//! The calls of `go test` that run just some tests. Go selects by package and name, never by file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use itertools::Itertools;

use super::options::{self, spellings};
use super::source;
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::{Target, TestName};
use crate::runners::arguments::Argument;
use crate::runners::{NarrowedCall, RunnerCall, TestCase};

/// Options after which a word is surely no value.
const SWITCHES: &str = spellings!(
    "v" "race" "short" "cover" "failfast" "json" "a" "x" "msan" "asan" "trimpath" "benchmem" "fullpath"
);

/// Packages that can share one `-run`.
#[derive(Default)]
struct PackageGroup<'a> {
    packages: Vec<&'a Path>,
    targets: Vec<&'a Target>,
    wanted: BTreeSet<String>,
    /// The other tests of these packages.
    unwanted: BTreeSet<String>,
}

pub fn calls(call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
    let by_package = targets
        .iter()
        .copied()
        .into_group_map_by(|target| target.file.parent().unwrap_or(&target.file));
    let mut groups: Vec<PackageGroup> = Vec::new();
    for (package, targets) in BTreeMap::from_iter(by_package) {
        let wanted: BTreeSet<String> = targets.iter().flat_map(|target| names(target)).collect();
        let unwanted: BTreeSet<String> = source::tests_of_package(package)
            .into_iter()
            .map(|test| test.name)
            .filter(|name| !wanted.contains(name))
            .collect();
        let reaches = |names: &BTreeSet<String>, others: &BTreeSet<String>| {
            names.iter().any(|name| others.contains(top_level(name)))
        };
        let fits = |group: &PackageGroup| {
            !reaches(&group.wanted, &unwanted) && !reaches(&wanted, &group.unwanted)
        };
        let at = groups.iter().position(fits).unwrap_or(groups.len());
        groups.resize_with(groups.len().max(at + 1), PackageGroup::default);
        let group = &mut groups[at];
        group.packages.push(package);
        group.targets.extend(targets);
        group.wanted.extend(wanted);
        group.unwanted.extend(unwanted);
    }
    groups
        .iter()
        .map(|group| NarrowedCall::exact(words(call, group), [], &group.targets))
        .collect()
}

/// The call that runs the packages in which a `TestMain` has seen one of the `failed` tests, without those.
pub fn passing_over(call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
    let folders: BTreeSet<&Path> = (failed.iter())
        .filter_map(|test| test.file.as_ref()?.parent())
        .collect();
    let has_main = |folder: &&Path| source::tests_behind_main(folder, "").is_some();
    let with_main = folders.into_iter().filter(has_main);
    let packages = with_main.map(|dir| package(call, dir)).collect_vec();
    let names = failed.iter().map(|test| top_level(&test.name).to_owned());
    let mut skipped = vec![pattern(&names.collect())];
    let own = call.arguments.value(options::SKIP);
    skipped.extend(own.filter(|own| !own.is_empty()).map(str::to_owned));
    let Parted { front, back, .. } = Parted::of(call, &format!("{} --packages", options::SKIP));
    let skip = ["-skip", &skipped.join("|")].map(Word::literal).to_vec();
    (!packages.is_empty()).then(|| [front, packages, skip, back].concat())
}

pub fn top_level(name: &str) -> &str {
    name.split('/').next().unwrap_or(name)
}

fn names(target: &Target) -> Vec<String> {
    match &target.test {
        Some(test) => names_of(test),
        None => source::tests_in(&target.file)
            .into_iter()
            .map(|test| test.name)
            .collect(),
    }
}

/// Reads `TestPay/in full`, `shop.TestPay` or `-run '^(TestPay|TestRefund)$'`.
pub fn names_of(test: &TestName) -> Vec<String> {
    let names_a_test = |selector: &&String| {
        let marks = ["-run", "^", "Test", "Example", "Fuzz"];
        !selector.ends_with(".go") && marks.iter().any(|mark| selector.contains(mark))
    };
    let Some(selector) = test.selector.as_ref().filter(names_a_test) else {
        return vec![from_test_name(&test.identity)];
    };
    let pattern = match selector.split_once("-run") {
        Some((_, pattern)) => pattern.trim_start_matches(['=', ' ']),
        None if selector.starts_with('^') => selector,
        None => return vec![from_test_name(selector)],
    };
    let pattern = pattern.split(" .").next().unwrap_or_default();
    pattern
        .replace(['^', '$', '(', ')', '\'', '"', '\\'], "")
        .split('|')
        .map(from_test_name)
        .collect()
}

fn from_test_name(text: &str) -> String {
    let starts = ["Test", "Example", "Fuzz"]
        .into_iter()
        .flat_map(|prefix| text.match_indices(prefix))
        .map(|(at, _)| at);
    let start = starts
        .filter(|&at| at == 0 || text[..at].ends_with(['.', ':', ' ']))
        .min()
        .unwrap_or(0);
    text[start..].trim().replace(' ', "_")
}

fn pattern(names: &BTreeSet<String>) -> String {
    let (subtests, tests): (Vec<&String>, Vec<&String>) =
        names.iter().partition(|name| name.contains('/'));
    let anchored = |part: &str| format!("^{}$", regex::escape(part));
    let tests = match &tests[..] {
        [] if !subtests.is_empty() => None,
        [only] => Some(anchored(only)),
        several => {
            let mut escaped = several.iter().map(|name| regex::escape(name));
            Some(format!("^({})$", escaped.join("|")))
        }
    };
    let subtest = |name: &&String| name.split('/').map(anchored).join("/");
    let subtests = subtests.iter().map(subtest);
    tests.into_iter().chain(subtests).join("|")
}

/// A call's words. The packages come before the project's options, since go reads none after an option that it does not know.
pub struct Parted {
    pub front: Vec<Word>,
    pub packages: Vec<Word>,
    pub back: Vec<Word>,
}

impl Parted {
    /// Without the options in `dropped`.
    pub fn of(call: &RunnerCall, dropped: &str) -> Self {
        let is_gotestsum = super::is_gotestsum(&call.command);
        let mut front = call.program_words();
        let (mut packages, mut back) = (Vec::new(), Vec::new());
        let (mut is_front, mut is_for_tests, mut may_be_value) = (is_gotestsum, false, false);
        for (argument, words) in call.arguments.iter() {
            match argument {
                _ if is_for_tests => back.extend_from_slice(words),
                Argument::Separator if is_front => is_front = false,
                _ if argument.is_option(dropped) => {}
                _ if argument.is_option("-C") => front.extend_from_slice(words),
                Argument::Operand(word)
                    if !may_be_value || word.text.ends_with("...") || word == "." =>
                {
                    packages.push(word.clone())
                }
                _ if is_front => front.extend_from_slice(words),
                _ => {
                    is_for_tests = words.iter().any(|it| lists("-args --args --", &it.text));
                    back.extend_from_slice(words);
                }
            }
            may_be_value = matches!(argument, Argument::Option { name, value: None } if !lists(SWITCHES, name));
        }
        front.extend(is_gotestsum.then(|| Word::literal("--")));
        Self {
            front,
            packages,
            back,
        }
    }
}

/// The package in `dir`, as an argument.
pub fn package(call: &RunnerCall, dir: &Path) -> Word {
    let relative = crate::base::files::relative(dir, &super::folder(call));
    let is_dotted = relative.starts_with(".") || relative.starts_with("..");
    let path = if is_dotted {
        relative
    } else {
        Path::new(".").join(relative)
    };
    Word::literal(&path.to_string_lossy())
}

fn words(call: &RunnerCall, group: &PackageGroup) -> Vec<Word> {
    let Parted {
        mut front, back, ..
    } = Parted::of(call, &format!("{} --packages", options::RUN));
    front.extend(group.packages.iter().map(|dir| package(call, dir)));
    front.extend(["-run", &pattern(&group.wanted)].map(Word::literal));
    // Any count keeps go from replaying an earlier result.
    front.extend((!call.arguments.has(options::COUNT)).then(|| Word::literal("-count=1")));
    [front, back].concat()
}
