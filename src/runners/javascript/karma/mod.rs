//! Karma, and Angular's `ng test`, which starts it or Vitest.

mod angular;

pub use self::angular::Angular;
use crate::runners::{Hook, Profile};

pub const KARMA: Profile = Profile {
    valued: "--browsers --reporters --log-level --port --grep",
    filters: "--grep",
    name_filters: "--grep",
    watch: "-w --watch --no-single-run --auto-watch",
    own_files: &["karma.conf."],
    started_by: &["karma"],
    hooks: &[Hook::new("karma.cjs", include_str!("karma.cjs")).watching("/karma/bin/karma$")],
    events: "karma",
    ..super::profile(&["karma start"])
};
