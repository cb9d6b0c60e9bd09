//! `ng test`. It runs each project of the workspace in turn, unless it is given one.

use std::path::PathBuf;

use itertools::Itertools;

use crate::base::shell::Word;
use crate::base::text::some_of;
use crate::model::target::Target;
use crate::project::manifest::{keys_and_strings, package, read_json};
use crate::runners::arguments::Arguments;
use crate::runners::javascript::syntax::Syntax;
use crate::runners::{
    DisableWatch, Hook, Intent, Invocation, NarrowedCall, NonTestCommand, Probe, Profile,
    ProgramCall, Runner, RunnerCall, javascript,
};

#[derive(Debug)]
pub struct Angular;

const PROFILE: Profile = Profile {
    valued: "-c --configuration --project --browsers --karma-config --ts-config --main --include --exclude --filter --reporters \
        --runner --runner-config",
    takes_paths: false,
    watch: "--watch",
    disable_watch: Some(DisableWatch::Option("--watch=false")),
    hooks: &[Hook::new("angular.cjs", include_str!("angular.cjs"))
        .watching(r"/@angular/cli/bin/ng(\.js)?$")],
    events: "angular",
    ..javascript::profile(&["ng test"])
};

const SYNTAX: Syntax = Syntax {
    greedy: "--include --exclude --reporters",
    // A few files cannot reach the coverage that is asked of all.
    rivals: "--include --code-coverage --coverage",
    ..Syntax::PLAIN
};

const MOST_NAMES: usize = 3;

impl Runner for Angular {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn needs_a_browser(&self, call: &RunnerCall) -> bool {
        let manifest = keys_and_strings(&call.path(package::FILE_NAME));
        manifest.lines().any(|name| name == "karma")
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        if arguments.options("--watch --no-watch").next().is_none() {
            return Ok(Intent::WatchByDefault);
        }
        PROFILE.intent_by_options(arguments)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let projects = projects(call);
        let owner = |target: &Target| {
            let holders = projects
                .iter()
                .filter(|it| target.file.starts_with(&it.root));
            holders.max_by_key(|it| it.root.as_os_str().len())
        };
        let narrowed = |project: &Project| {
            let is_own = |it: &&Target| owner(it).is_some_and(|it| it.name == project.name);
            let own = Vec::from_iter(targets.iter().copied().filter(is_own));
            let mut words = SYNTAX.bare(call, false).words;
            if projects.len() > 1 {
                words.insert(call.program_words().len(), Word::literal(&project.name));
            }
            let paths = call.file_words(&own);
            let added = paths
                .iter()
                .map(|it| Word::literal(&format!("--include={}", it.text)));
            let named = own.iter().filter(|it| it.test.is_some());
            let wider = Vec::from_iter(named.map(|it| call.path_word(&it.file).text).dedup());
            (project.takes_files && !own.is_empty()).then(|| NarrowedCall {
                widened_to: (!wider.is_empty()).then(|| some_of(wider, MOST_NAMES)),
                ..NarrowedCall::exact(words, added, &own)
            })
        };
        projects.iter().filter_map(narrowed).collect()
    }

    fn read(&self, probe: &Probe) -> Vec<Invocation> {
        let mut invocations = probe.events(PROFILE.events);
        let due = probe.calls_of(self).map(|call| projects(call).len()).sum();
        // A project that did not build has no report, and the failed tests of another would hide that.
        if invocations.len() < due {
            for invocation in invocations.iter_mut().filter(|it| it.has_failure()) {
                invocation.other_fault =
                    Some("a project of the workspace gave no results".to_owned());
            }
        }
        invocations
    }
}

struct Project {
    name: String,
    root: PathBuf,
    /// Its builder is one of Angular's own, which have `--include`.
    takes_files: bool,
}

/// Those that `call` tests.
fn projects(call: &RunnerCall) -> Vec<Project> {
    let workspace = read_json(&call.path("angular.json")).unwrap_or_default();
    let project = |(name, settings): (&String, &serde_json::Value)| {
        let targets = settings.get("architect").or(settings.get("targets"))?;
        let builder = targets["test"]["builder"].as_str()?;
        Some(Project {
            name: name.clone(),
            root: call.path(settings["root"].as_str().unwrap_or_default()),
            takes_files: builder.ends_with(":karma") || builder == "@angular/build:unit-test",
        })
    };
    let all = workspace["projects"].as_object().into_iter().flatten();
    let named = |it: &Project| {
        call.arguments.value("--project") == Some(&it.name)
            || call.arguments.operands().any(|word| *word == *it.name)
    };
    let (chosen, others): (Vec<_>, Vec<_>) = all.filter_map(project).partition(named);
    if chosen.is_empty() { others } else { chosen }
}
