//! `cargo nextest`.

use super::{Profile, Runner, cargo};
use crate::runner::arguments::{Arguments, lists};
use crate::runner::{Call, Selection};

#[derive(Debug)]
pub struct Nextest;

const PROFILE: Profile = Profile {
    valued: "-p --package --exclude -F --features --target --target-dir --manifest-path -P --profile --cargo-profile --test --bin -j \
        --test-threads --color -E --filterset --filter-expr --partition --retries --status-level --final-status-level --failure-output \
        --success-output --run-ignored --no-tests --config-file --archive-file",
    filters: "-p --package --exclude --lib --bins --bin --test --no-default-features -E --filterset --filter-expr --partition",
    extras: "--all-features -F --features --run-ignored",
    summaries: &["{} tests run", "{} test run"],
    commands: &["cargo nextest"],
    ..cargo::PROFILE
};

impl Runner for Nextest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &Call) -> Option<usize> {
        let length = cargo::subcommand(call, "nextest")?;
        lists("run r", &call.words.get(length)?.text).then_some(length + 1)
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        cargo::selection(&PROFILE, call, arguments)
    }
}
