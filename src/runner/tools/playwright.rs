//! Playwright Test.

use super::Profile;
use crate::runner::Language;

pub const PLAYWRIGHT: Profile = Profile {
    valued: "-c --config -g --grep --grep-invert --project --reporter -j --workers --retries --timeout --shard --output --trace \
        --browser --max-failures --repeat-each",
    filters: "-g --grep --grep-invert --project --shard --last-failed --only-changed",
    variants: "-c --config",
    watch: "--ui --debug --headed",
    update: "-u --update-snapshots",
    idle: "--list",
    end_to_end: true,
    summaries: &["{} passed"],
    ..Profile::new(Language::JavaScript, &["playwright test"])
};
