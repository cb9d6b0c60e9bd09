//! Node's own runner, `node --test`.

use super::{Narrowed, Profile, Runner};
use crate::runner::arguments::{first_operand, lists};
use crate::runner::{Call, Language, Suite, Target};

#[derive(Debug)]
pub struct Node;

const PROFILE: Profile = Profile {
    valued: "-r --require --import --loader --experimental-loader -C --conditions --env-file --env-file-if-exists --test-reporter \
        --test-reporter-destination --test-name-pattern --test-skip-pattern --test-concurrency --test-timeout --test-shard \
        --test-isolation --test-coverage-include --test-coverage-exclude --test-global-setup --tsconfig",
    filters: "--test-name-pattern --test-skip-pattern --test-only --test-shard",
    watch: "--watch",
    update: "--test-update-snapshots",
    summaries: &["# pass {}", "ℹ pass {}"],
    imports: &["node:test"],
    must_be_imported: true,
    ..Profile::new(Language::JavaScript, &["node --test"])
};

impl Runner for Node {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn narrow(&self, suite: &Suite, targets: &[&Target]) -> Vec<Narrowed> {
        let files = targets.iter().map(|target| suite.path_word(&target.file));
        vec![Narrowed::exact(suite.without_paths(), files, targets)]
    }

    fn recognize(&self, call: &Call) -> Option<usize> {
        // After a script's name, `--test` is the script's own option.
        let own =
            || first_operand(call.arguments(), PROFILE.valued).unwrap_or(call.arguments().len());
        (lists("node tsx", call.program())
            && call.arguments()[..own()]
                .iter()
                .any(|word| word == "--test"))
        .then_some(1)
    }
}
