//! Bun's own runner.

use super::javascript::syntax::Syntax;
use super::javascript::{self, names};
use super::{Narrowed, Profile, Runner, Selection};
use crate::runner::arguments::Arguments;
use crate::runner::{Call, Language, Suite, Target};
use crate::shell::Word;

#[derive(Debug)]
pub struct Bun;

const PROFILE: Profile = Profile {
    valued: "-t --test-name-pattern --timeout --preload --rerun-each --reporter --reporter-outfile --coverage-reporter --coverage-dir \
        -r --require --import --env-file --cwd --seed --retry --max-concurrency --conditions --tsconfig-override -d --define \
        --path-ignore-patterns --shard --grep",
    filters: "-t --test-name-pattern --only",
    watch: "--watch --hot",
    update: "-u --update-snapshots",
    imports: &["bun:test"],
    summaries: &["Ran {} test"],
    ..Profile::new(Language::JavaScript, &["bun test"])
};

const SYNTAX: Syntax = Syntax {
    rivals: "--shard --changed",
    name_filters: "-t --test-name-pattern --grep",
    ..Syntax::PLAIN
};

impl Runner for Bun {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        SYNTAX.selection(self.profile(), call, arguments)
    }

    fn narrow(&self, suite: &Suite, targets: &[&Target]) -> Vec<Narrowed> {
        // Any other spelling is a part of a name.
        let as_path = |file: Word| {
            if file.text.starts_with("./") {
                file
            } else {
                Word::literal(&format!("./{}", file.text))
            }
        };
        let call = |batch: names::Batch| {
            let mut words = SYNTAX.bare(suite, batch.pattern.is_some()).words;
            words.extend(batch.filter("-t"));
            let files = javascript::file_words(suite, &batch.targets)
                .into_iter()
                .map(as_path);
            Narrowed::exact(words, files, &batch.targets)
        };
        names::batches(targets, names::exactly)
            .into_iter()
            .map(call)
            .collect()
    }
}
