//! Node's own runner, `node --test`.

use std::path::{Path, PathBuf};

use super::names;
use super::patterns::{FilePatterns, globs};
use super::syntax::Syntax;
use crate::base::files;
use crate::base::shell::Word;
use crate::model::target::Target;
use crate::runners::arguments::{Arguments, split_options};
use crate::runners::listing::{self, Indivisible, ListedTests, ListingCall, SCRIPT, ShardUnit};
use crate::runners::name_filter::{NameFilter, Spelling};
use crate::runners::{
    CallSelection, FileFilter, Hook, NarrowedCall, Profile, ProgramCall, Runner, RunnerCall,
    javascript,
};
use crate::source::outline::{CallChain, Definition, NodeKind, Outline, SyntaxNode};

#[derive(Debug)]
pub struct NodeTest;

const PROFILE: Profile = Profile {
    valued: "-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --test-reporter \
        --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-timeout --test-shard \
        --test-isolation --test-coverage-include --test-coverage-exclude --test-global-setup --tsconfig --experimental-test-isolation \
        --test-coverage-lines --test-coverage-branches --test-coverage-functions --test-rerun-failures --test-random-seed \
        --disable-warning --unhandled-rejections --experimental-config-file --experimental-default-type --watch-path \
        --allow-fs-read --allow-fs-write --localstorage-file --redirect-warnings --dns-result-order --icu-data-dir --title",
    filters: "--test-name-pattern --test-skip-pattern --test-only --test-shard",
    watch: "--watch",
    update: "--test-update-snapshots",
    summaries: &["# pass {}", "# fail {}", "ℹ pass {}", "ℹ fail {}"],
    imports: &["node:test"],
    unscripted: super::convention::built_in("node --test"),
    must_be_imported: true,
    thresholds: &[
        "--test-coverage-lines",
        "--test-coverage-branches",
        "--test-coverage-functions",
    ],
    skipping: crate::runners::Skipping::ByNamingFiles,
    hooks: &[
        Hook::new("node.cjs", include_str!("node.cjs")).watching(javascript::hooks::ANY_SCRIPT),
        Hook::new("node-failures.cjs", include_str!("node-failures.cjs")),
        Hook::new("node-uses.cjs", include_str!("node-uses.cjs")).selective(),
        Hook::new("node-bail.cjs", include_str!("bail.cjs"))
            .watching(javascript::hooks::ANY_SCRIPT),
    ],
    events: "node",
    bail_variable: Some("REGRESS_BAIL"),
    name_filters: "--test-name-pattern",
    by_name: NameFilter::combining(
        "--test-name-pattern",
        Spelling::Pattern,
        "--test-name-pattern",
        "",
    ),
    sharding: "--test-shard",
    // With it, the runner takes itself for part of another test run, runs nothing and exits 0.
    unset: &["NODE_TEST_CONTEXT"],
    started_by: &["--test", "run({"],
    enters: super::has_same_runner,
    ..super::profile(&["node --test"])
};

const SYNTAX: Syntax = Syntax {
    rivals: "--test-shard --test-rerun-failures",
    ..Syntax::PLAIN
};

/// Node 20 takes a file as it is named and later versions take a glob, so no spelling of these suits both.
/// Later versions also drop a leading `./`, and then read a `-` as an option.
fn is_misread(call: &RunnerCall, file: &Path) -> bool {
    let path = call.path_word(file).text;
    path.starts_with("./-")
        || path.contains(['*', '?', '[', '{', '\\'])
        || ["+(", "@(", "!("].iter().any(|group| path.contains(group))
}

fn listed_files(call: &RunnerCall, answer: &str) -> Option<ListedTests> {
    let unit = |line| {
        let file: PathBuf = serde_json::from_str(line).ok()?;
        let has_tests = call.selection.filters.is_empty() && declares_test(&file);
        Some(ShardUnit::at(file, has_tests))
    };
    answer.lines().map(unit).collect()
}

/// Node runs helpers like any other file. A test that stands under no condition is surely one, and unless it was compiled, of this file.
fn declares_test(file: &Path) -> bool {
    let text = files::text_or_empty(file);
    let is_sure = |outline: &Outline, test: &Definition| {
        let is_plain = |node: SyntaxNode| match node.kind() {
            NodeKind::Call => CallChain::of(node).label == "describe",
            NodeKind::Function => node.parent().is_some_and(|it| it.is(NodeKind::Arguments)),
            kind => matches!(kind, NodeKind::Block | NodeKind::Arguments),
        };
        let call = outline.node(test.node);
        CallChain::of(call).fits("test it") && call.ancestors().all(is_plain)
    };
    text.contains("node:test")
        && !text.contains("sourceMappingURL")
        && Outline::read(file)
            .is_some_and(|it| it.errors().is_empty() && it.tests().any(|test| is_sure(&it, test)))
}

/// The files that it takes when it is given none.
const DEFAULT_FILES: &str =
    "**/{test/**/*,*.test,*-test,*_test,test-*,test}.{js,cjs,mjs,ts,cts,mts}";

impl Runner for NodeTest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn file_filter<'a>(&self, call: &'a RunnerCall) -> FileFilter<'a> {
        let mut patterns = FilePatterns::default();
        if call.selection.paths.is_empty() {
            patterns.require(globs(call.dir(), [DEFAULT_FILES]));
        }
        patterns.into_filter(call)
    }

    fn selection(&self, call: &ProgramCall, arguments: &Arguments) -> CallSelection {
        SYNTAX.selection(self.profile(), call, arguments)
    }

    fn narrow(&self, call: &RunnerCall, targets: &[&Target]) -> Vec<NarrowedCall> {
        let narrowed = |targets: &[&Target], is_script: bool| {
            javascript::narrow(call, targets, &SYNTAX, names::exactly, |mut bare, batch| {
                bare.words.retain(|word| !(is_script && word == "--test"));
                let filter = batch.filter("--test-name-pattern");
                [bare.words, filter, call.file_words(&batch.targets)].concat()
            })
        };
        let (odd, plain): (Vec<&Target>, Vec<&Target>) = targets
            .iter()
            .partition(|target| is_misread(call, &target.file));
        // A file that is started as a script runs its tests too.
        let scripts = Target::by_file(&odd).flat_map(|in_file| narrowed(in_file, true));
        narrowed(&plain, false).into_iter().chain(scripts).collect()
    }

    /// After a file, an option would be one more file.
    fn by_name(&self, call: &RunnerCall, text: &str) -> Option<Vec<Word>> {
        let filter = Word::literals(PROFILE.by_name.as_ref()?.options(call, text)?);
        let mut words = call.without(|argument| argument.is_option(PROFILE.name_filters));
        let at = match call.arguments.operands().next() {
            Some(_) => words.iter().position(|word| word == "--test")? + 1,
            None => words.len(),
        };
        words.splice(at..at, filter);
        Some(words)
    }

    fn listing(&self, call: &RunnerCall, folder: &Path) -> Result<ListingCall, Indivisible> {
        // In one process, the files would run.
        listing::refuse(
            call,
            "--test-isolation --experimental-test-isolation --test-rerun-failures --experimental-config-file",
        )?;
        let mut words = call.command.words.clone();
        words.insert(
            1,
            Word::literal(&listing::naming("--require", folder, SCRIPT)),
        );
        Ok(ListingCall {
            script: Some(include_str!("list.cjs")),
            ..ListingCall::new(words, listed_files)
        })
    }

    fn recognize(&self, call: &ProgramCall) -> Option<usize> {
        // After a script's name, `--test` is the script's own option.
        let mut own = split_options(call.arguments(), PROFILE.valued).0.iter();
        (["node", "tsx"].contains(&call.program()) && own.any(|word| word == "--test")).then_some(1)
    }
}
