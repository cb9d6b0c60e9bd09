//! Takes the lines that run tests out of a CI step, without what only CI can fill in.

use std::collections::HashMap;
use std::path::Path;

use crate::base::error::InputError;
use crate::base::shell::{self, Joint, ShellItem, ShellNode, Word};
use crate::base::words::{lists, mentions};
use crate::discover::candidate::OriginRank;
use crate::discover::ci::{CiScript, local, variables};
use crate::discover::sources::named::SPECIAL_WORDS;
use crate::discover::{Found, Search, hosted};
use crate::model::check_kind::CheckKind;
use crate::runners::{NonTestCommand, RUNNERS, RunnerCall, Scope, Step, StepKind};

type TestLine = (Found, OriginRank);

/// `is_labelled` says that the name of the step or its job promises tests.
pub fn find(
    search: &mut Search,
    file: &Path,
    script: &CiScript,
    is_labelled: bool,
) -> Result<Vec<TestLine>, InputError> {
    let dir = crate::base::files::normalize(&search.root.join(&script.dir));
    let mut lines = Vec::new();
    for (index, reading) in script.readings.iter().enumerate() {
        let text = script.with_env(reading);
        let tree = search.follower.follow_from(file, &text, &dir)?;
        let steps = own_steps(&tree);
        search.ci_tests_a_build |= steps.iter().copied().any(tests_a_build);
        // Backwards, so that the first of equal lines stays.
        let by_source: HashMap<&str, &Step> = (steps.into_iter().rev())
            .map(|step| (&*step.source, step))
            .collect();
        for pipeline in pipelines(&shell::parse(&text).unwrap_or_default()) {
            let step = pipeline
                .first()
                .and_then(|first| by_source.get(&*first.source));
            if let Some(step) = step.filter(|step| {
                step.scope.dir_is_known
                    && step.scope.dir.starts_with(search.root)
                    && step.scope.dir.is_dir()
            }) {
                lines.extend(test_line(search, file, pipeline, &step.scope, is_labelled)?);
            }
        }
        // The matrix is resolved only where the command cannot do without it.
        if index == 0 && !lines.is_empty() {
            break;
        }
    }
    Ok(lines)
}

/// The pipelines of a script, those in groups and branches included.
fn pipelines(items: &[ShellItem]) -> Vec<&[ShellItem]> {
    let each = items
        .split_inclusive(|item| item.then != Joint::Pipe)
        .flat_map(|pipeline| match &pipeline[0].node {
            ShellNode::Simple(_) => vec![pipeline],
            ShellNode::Subshell(inner) | ShellNode::Group(inner) | ShellNode::Branches(inner) => {
                pipelines(inner)
            }
        });
    each.collect()
}

/// The steps that stand in the script itself, and not in what it calls.
pub fn own_steps(tree: &Step) -> Vec<&Step> {
    let is_compound = |step: &Step| {
        shell::parse(&step.source)
            .is_some_and(|items| items.iter().all(|item| item.simple().is_none()))
    };
    tree.children()
        .iter()
        .flat_map(|step| {
            if is_compound(step) {
                own_steps(step)
            } else {
                vec![step]
            }
        })
        .collect()
}

fn test_line(
    search: &mut Search,
    file: &Path,
    pipeline: &[ShellItem],
    scope: &Scope,
    is_labelled: bool,
) -> Result<Option<TestLine>, InputError> {
    let Some(simple) = pipeline.first().and_then(ShellItem::simple) else {
        return Ok(None);
    };
    let words = local::known_words(&simple.words, scope);
    let command = local::command(&words, &scope.dir);
    let mut tree = search.follower.follow_from(file, &command, &scope.dir)?;
    hosted::reveal(&mut tree);
    // What only CI's earlier steps build is not here.
    let is_built = |program: &Word| {
        program.text.starts_with("./")
            && !is_installed(program)
            && !scope.path(&program.text).exists()
    };
    let needs_build =
        words.first().is_some_and(is_built) || tree.children().iter().any(needs_build_folder);
    let is_stale = tree
        .walk()
        .any(|step| matches!(step.kind, StepKind::Missing(_)))
        && mentions(&command, "test");
    if needs_build || is_no_suite(&words, &tree) {
        return Ok(None);
    }
    let standing = if !tree.runs_tests() && !is_stale {
        if !is_labelled || crate::command::own_programs(&tree) == 0 {
            return Ok(None);
        }
        OriginRank::Labelled
    } else if mentions(&command, SPECIAL_WORDS) || needs_that_machine(&words, &tree) {
        OriginRank::Reserve
    } else {
        OriginRank::Ci
    };
    let mut command = command;
    // A later stage may hold the verdict; one that only prints or uploads does not.
    let only_formats =
        |stage: &ShellItem| mentions(&stage.source, "tparse gotestfmt junit xcpretty");
    for stage in pipeline[1..].iter().filter(|stage| !only_formats(stage)) {
        let stage_tree = search
            .follower
            .follow_from(file, &stage.source, &scope.dir)?;
        if stage_tree
            .doing(NonTestCommand::Idle)
            .or(stage_tree.doing(NonTestCommand::Publish))
            .is_none()
        {
            command = format!("{command} | {}", stage.source);
        }
    }
    let has_braces = words.iter().any(Word::has_braces);
    if has_braces || shell::parse(&command).is_some_and(|items| items.len() > 1) {
        command = shell::strictly(&command);
    }
    let (shown, secrets) = variables::of(&simple.assignments, scope, CheckKind::Test);
    let found = Found {
        secrets,
        ..Found::new(shell::with_variables(&shown, &command), &scope.dir, file)
    };
    Ok(Some((found, standing)))
}

/// Also true of `make test` in a folder that has no Makefile until a build writes one.
fn tests_a_build(step: &Step) -> bool {
    needs_build_folder(step)
        || (step.source.starts_with("make test") && matches!(step.kind, StepKind::Missing(_)))
}

fn needs_build_folder(step: &Step) -> bool {
    matches!(&step.kind, StepKind::Tests(call) if call.runner.is_some_and(|it| it.profile().needs_build_folder))
}

/// Whether a line runs benchmarks or one test, or names a configuration file that is gone.
fn is_no_suite(words: &[Word], tree: &Step) -> bool {
    let names_one_test = |call: &RunnerCall| {
        let filters = call.selection.filters.iter();
        let mut by_name = filters.filter_map(|filter| filter.among(call.name_filters()));
        by_name.any(|(_, value)| shell::is_name(value.trim_matches(['^', '$'])))
    };
    let is_gone = |pair: &[Word]| {
        ["-c", "--config", "--rcfile", "--configuration"].contains(&pair[0].text.as_str())
            && !pair[1].expands
            && mentions(&pair[1].text, "ini cfg toml json xml js cjs mjs ts mts")
            && !pair[1].text.contains(' ')
            && !tree.scope.path(&pair[1].text).exists()
    };
    words
        .iter()
        .any(|word| word.text.starts_with("-bench") || word.text.contains(".py::"))
        || words.windows(2).any(is_gone)
        || (tree.children().iter())
            .any(|step| matches!(&step.kind, StepKind::Tests(call) if names_one_test(call)))
}

fn is_installed(program: &Word) -> bool {
    mentions(&program.text, "modules vendor venv")
}

/// Whether a line leans on what CI set up for it: a tool that is none of the project's, or one interpreter version.
fn needs_that_machine(words: &[Word], tree: &Step) -> bool {
    let has = |names| words.iter().any(|word| lists(names, &word.text));
    let is_own_script = words
        .iter()
        .any(|word| tree.scope.path(&word.text).is_file());
    let is_foreign_tool = !is_own_script
        && tree
            .children()
            .iter()
            .any(|step| matches!(&step.kind, StepKind::Tests(call) if call.runner.is_none()));
    is_foreign_tool
        || has("xvfb-run valgrind")
        || RUNNERS.iter().any(|runner| runner.needs_ci(words, tree))
}
