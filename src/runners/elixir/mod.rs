//! ExUnit, as `mix test` starts it.

use std::io;
use std::path::Path;

use super::arguments::Argument;
use super::stopping::FailFast;
use super::{
    Convention, Conventions, NarrowedCall, Probe, Profile, ProjectFolder, Runner, RunnerCall,
    TestCase,
};
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::model::target::Target;
use crate::source::language::Language;

const PROFILE: Profile = Profile {
    valued: "--only --exclude --include --seed --max-cases --max-failures --max-requires --partitions --formatter --timeout --slowest \
        --slowest-modules --exit-status --export-coverage --repeat-until-failure --profile-require -n --name-pattern",
    filters: "--only --exclude --failed --stale -n --name-pattern",
    name_filters: "-n --name-pattern",
    bail: Some("--max-failures=1"),
    sharding: "--partitions",
    extras: "--include",
    watch: "--listen-on-stdin",
    idle: "--dry-run",
    summaries: &["{} tests, ", "{} test, ", "There are no tests to run"],
    events: "mix",
    fail_fast: Some((FailFast::by("--max-failures"), "")),
    started_by: &["mix test"],
    enters: |call, project| call.names(project, &["mix.exs"]),
    ..Profile::new(
        Language::Elixir,
        &[
            "mix test",
            "mix coveralls",
            "mix coveralls.html",
            "mix coveralls.json",
            "mix coveralls.lcov",
            "mix coveralls.detail",
        ],
    )
};

/// A few tests cannot reach the coverage that is asked of all, and the other options would choose among them.
const FOR_WHOLE_RUNS: &str =
    "--cover --export-coverage --partitions --failed --stale -u --umbrella";

#[derive(Debug)]
pub struct Mix;

impl Runner for Mix {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        folder.by_manifest(&["mix.exs"], |file| {
            Ok(vec![Convention::usual("mix test", file)])
        })
    }

    fn takes(&self, _call: &RunnerCall, target: &Target) -> bool {
        target.file.to_string_lossy().ends_with("_test.exs")
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let narrowed = |targets: &[&Target]| {
            let tags: Option<Vec<String>> =
                targets.iter().map(|it| it.selector().map(tag)).collect();
            let mut words = call.without(|argument| match argument {
                // What `--only` and `--include` name runs in any case.
                Argument::Option { name, .. } => {
                    lists(FOR_WHOLE_RUNS, name)
                        || (tags.is_some() && lists("--only --include -n --name-pattern", name))
                }
                other => call.is_path(other),
            });
            words[1] = Word::literal("test");
            let filters = tags
                .iter()
                .flatten()
                .flat_map(|tag| ["--only", tag].map(Word::literal));
            NarrowedCall::exact(words, filters.chain(call.file_words(targets)), targets)
        };
        Target::groups(targets)
            .iter()
            .map(|group| narrowed(group))
            .collect()
    }

    fn has_threshold(&self, call: &RunnerCall) -> bool {
        call.arguments.has("--cover") || call.command.words[1] != *"test"
    }

    fn passing_over(&self, call: &RunnerCall, failed: &[&TestCase]) -> Option<Vec<Word>> {
        let options = Vec::from_iter(
            failed
                .iter()
                .map(|test| format!("--exclude={}", tag(test.selector_or_name()))),
        );
        let was_tried = call
            .arguments
            .values("--exclude")
            .any(|it| it.starts_with("test:"));
        (!was_tried).then(|| call.with_options("", &options))
    }

    /// Version managers pass a shim by, so the Erlang VM itself is told to load the hook.
    fn ask(&self, probe: &mut Probe) -> io::Result<()> {
        if probe.calls_of(self).next().is_none() && !probe.has_program("mix") {
            return Ok(());
        }
        probe.write("elixir/hook.exs", include_str!("hook.exs"))?;
        let start = probe.write("elixir/start.erl", include_str!("start.erl"))?;
        probe.prepend(
            "ERL_AFLAGS",
            &format!("-run file eval {}", quoted(&start)),
            " ",
        );
        Ok(())
    }

    fn belongs_to(&self, test: &TestCase, target: &Target) -> bool {
        (target.selector()).is_none_or(|name| tag(name) == tag(test.selector_or_name()))
    }
}

/// The filter for a test, which is named as ExUnit names it, or by its description.
fn tag(name: &str) -> String {
    let has_kind = (name.split_once(' '))
        .is_some_and(|(kind, _)| lists("test doctest property feature", kind));
    format!("test:{}{name}", if has_kind { "" } else { "test " })
}

fn quoted(path: &Path) -> String {
    format!(
        "\"{}\"",
        crate::base::text::escaped(&path.to_string_lossy(), "\\\"")
    )
}
