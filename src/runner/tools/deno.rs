//! Deno's own runner.

use super::Profile;
use crate::runner::Language;

pub const DENO: Profile = Profile {
    valued: "-c --config --filter --reporter --junit-path --import-map --lock",
    filters: "--filter --ignore",
    variants: "-c --config",
    extras: "--doc",
    watch: "--watch",
    update: "-u --update",
    idle: "--no-run",
    summaries: &["{} passed"],
    ..Profile::new(Language::JavaScript, &["deno test"])
};
