//! `mix test`, which is run whole.

use super::{Convention, Conventions, Profile, ProjectFolder, Runner};
use crate::source::language::Language;

const PROFILE: Profile = Profile {
    valued: "--only --exclude --include --seed --max-cases",
    filters: "--only --exclude --failed --stale",
    extras: "--include",
    summaries: &["{} tests, ", "{} test, "],
    started_by: &["mix test"],
    enters: |call, project| call.names(project, &["mix.exs"]),
    ..Profile::new(Language::Elixir, &["mix test"])
};

#[derive(Debug)]
pub struct Mix;

impl Runner for Mix {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        folder.by_manifest(&["mix.exs"], |file| {
            Ok(vec![Convention::usual("mix test", file)])
        })
    }
}
