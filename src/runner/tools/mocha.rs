//! Mocha.

use super::{Cure, Profile};
use crate::runner::Language;

pub const MOCHA: Profile = Profile {
    valued: "-r --require -R --reporter -O --reporter-option --reporter-options -t --timeout -s --slow -u --ui -g --grep -f --fgrep \
        --config --package --opts --file --ignore --exclude --extension --compilers --retries -j --jobs -n --node-option --loader \
        --import --globals --global --watch-files",
    filters: "-g --grep -f --fgrep --ignore --exclude",
    variants: "--config --opts",
    extras: "--recursive",
    watch: "-w --watch",
    cure: Some(Cure::Option("--watch=false")),
    idle: "--dry-run",
    summaries: &["{} passing"],
    ..Profile::new(Language::JavaScript, &["mocha", "_mocha", "ts-mocha"])
};
