//! Bats.

use super::Profile;
use crate::runner::Language;

pub const BATS: Profile = Profile {
    valued: "-f --filter --filter-tags --filter-status -F --formatter --report-formatter -o --output -j --jobs",
    filters: "-f --filter --filter-tags --filter-status",
    extras: "-r --recursive",
    idle: "-c --count",
    summaries: &["1..{}"],
    ..Profile::new(Language::Shell, &["bats"])
};
