//! Bun's own runner.

use super::Profile;
use crate::runner::Language;

pub const BUN: Profile = Profile {
    valued: "-t --test-name-pattern --timeout --preload --rerun-each --reporter --reporter-outfile --coverage-reporter --coverage-dir",
    filters: "-t --test-name-pattern --only",
    watch: "--watch --hot",
    update: "-u --update-snapshots",
    summaries: &["Ran {} test"],
    ..Profile::new(Language::JavaScript, &["bun test"])
};
