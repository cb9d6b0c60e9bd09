//! Ruby's runners, and what they share.

pub mod rake;
pub mod rspec;

use crate::runners::{Profile, ProjectFolder};
use crate::source::language::Language;

const MANIFESTS: &[&str] = &["Gemfile", ".rspec", "Rakefile"];

const fn profile(commands: &'static [&'static str]) -> Profile {
    Profile {
        enters: |call, project| call.names(project, &["Rakefile", ".rspec"]),
        ..Profile::new(Language::Ruby, commands)
    }
}

/// `command` with the project's own gems.
fn bundled(folder: &ProjectFolder, command: &str) -> String {
    let bundle = if folder.has("Gemfile") {
        "bundle exec "
    } else {
        ""
    };
    format!("{bundle}{command}")
}
