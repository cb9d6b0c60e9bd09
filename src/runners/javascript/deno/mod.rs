//! Deno's own runner.

mod report;

use std::io;

use itertools::{Itertools, chain};

use super::names;
use super::syntax::Syntax;
use crate::base::shell::Word;
use crate::model::target::{Placement, Target, TestName};
use crate::project::manifest::read_json;
use crate::runners::arguments::Arguments;
use crate::runners::convention::Basis;
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::stopping::FailFast;
use crate::runners::{
    CallSelection, Convention, Conventions, Invocation, NarrowedCall, Probe, Profile, ProgramCall,
    ProjectFolder, Runner, RunnerCall, TestCase, javascript,
};
use crate::source::language::Language;

#[derive(Debug)]
pub struct Deno;

const PROFILE: Profile = Profile {
    valued: "-c --config --filter --reporter --junit-path --import-map --lock --cert --seed --location --ext --preload --conditions -L --log-level",
    filters: "--filter --ignore",
    variants: "-c --config",
    extras: "--doc",
    watch: "--watch",
    update: "-u --update",
    idle: "--no-run",
    imports: &["Deno.test"],
    summaries: &["{} passed", "{} failed"],
    name_filters: "--filter",
    by_name: NameFilter::new("--filter", Spelling::Slashed),
    bail: Some("--fail-fast"),
    enters: super::has_same_runner,
    ..super::profile(&["deno test"])
};

const SYNTAX: Syntax = Syntax { ..Syntax::PLAIN };

/// Deno's own words, and the `--` with what follows it, which are for the tests.
fn split(words: &[Word]) -> (&[Word], &[Word]) {
    words.split_at(
        words
            .iter()
            .position(|word| word == "--")
            .unwrap_or(words.len()),
    )
}

/// An example is named after its file and its lines: `mod.ts$3-7.ts`, or `mod.ts#3-7.ts` in later versions.
fn example(name: &str) -> Option<(&str, &str)> {
    let (file, end) = name.rsplit_once(['$', '#'])?;
    let lines = end.split('.').next()?;
    let (first, last) = lines.split_once('-')?;
    (first.parse::<u32>().is_ok() && last.parse::<u32>().is_ok()).then_some((file, lines))
}

fn example_lines(name: &TestName) -> Option<&str> {
    example(name.selector_or_identity()).map(|(_, lines)| lines)
}

fn pattern(target: &Target, name: &TestName) -> String {
    match target.placement {
        Placement::Documentation => {
            format!(r"[$#]{}\.\w+$", example_lines(name).unwrap_or(r"\d+-\d+"))
        }
        _ => names::exactly(target, name),
    }
}

impl Runner for Deno {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        folder.by_manifest(&["deno.json", "deno.jsonc"], |file| {
            let has_task = read_json(file)?["tasks"].get("test").is_some();
            let task =
                has_task.then(|| Convention::usual("deno task test", file).on(Basis::Script));
            Ok(chain(task, [Convention::usual("deno test", file)]).collect())
        })
    }

    fn selection(&self, call: &ProgramCall, _: &Arguments) -> CallSelection {
        let own = split(call.words.get(2..).unwrap_or_default()).0;
        SYNTAX.selection(&PROFILE, call, &Arguments::parse(own, PROFILE.valued))
    }

    fn takes(&self, call: &RunnerCall, target: &Target) -> bool {
        let is_script = Language::of(&target.file) == Some(Language::JavaScript);
        match target.placement {
            Placement::Separate => is_script,
            Placement::Embedded => false,
            Placement::Documentation => {
                call.arguments.has("--doc")
                    && (is_script || target.file.extension().is_some_and(|ending| ending == "md"))
            }
        }
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let (own, for_tests) = split(&call.command.words);
        let command = ProgramCall {
            words: own.to_vec(),
            scope: call.command.scope.clone(),
        };
        let own = RunnerCall {
            arguments: command.parse(2, PROFILE.valued),
            command,
            ..call.clone()
        };
        let mut calls = javascript::narrow(&own, targets, &SYNTAX, pattern, |bare, batch| {
            let filter = javascript::slashed_filter("--filter", batch);
            let files = call.file_words(&batch.targets);
            [bare.words, filter, files, for_tests.to_vec()].concat()
        });
        let is_widened = |target: &&Target| {
            let lacks_lines = |name| example_lines(name).is_none();
            target.placement == Placement::Documentation
                && target.test.as_ref().is_some_and(lacks_lines)
        };
        for narrowed in &mut calls {
            let files = call.file_words(&narrowed.targets.iter().filter(is_widened).collect_vec());
            let files = files.iter().map(|file| &file.text).join(", ");
            narrowed.widened_to = (!files.is_empty()).then(|| format!("the examples in {files}"));
        }
        calls
    }

    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.calls_of(self).next().is_none() {
            return Ok(());
        }
        javascript::junit::ask(probe, self, "deno")
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        probe.stopped_by(&FailFast::by("--fail-fast"), self, report::read(probe))
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        target.test.as_ref().is_none_or(|name| {
            regex::Regex::new(&pattern(target, name))
                .is_ok_and(|pattern| pattern.is_match(&test.name))
        })
    }
}
