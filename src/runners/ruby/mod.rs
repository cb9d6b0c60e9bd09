//! Ruby's runners, and what they share.

pub mod minitest;
pub mod rails;
pub mod rake;
pub mod rspec;

use std::io;
use std::path::PathBuf;

use regex::regex;

use crate::runners::{Probe, Profile, ProjectFolder};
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

/// A glob that matches `path`. It has no backslash, which Rails would take for a slash.
fn glob_of(path: &str) -> String {
    let bracketed = regex!(r"[*?\[]").replace_all(path, "[$0]");
    bracketed.replace(['{', '}', ',', '\\'], "?")
}

/// Has each Ruby of the run load the hook `text` as `name`. Returns its path.
fn require_hook(probe: &mut Probe, name: &str, text: &str) -> io::Result<PathBuf> {
    probe.write("regress_report.rb", include_str!("report.rb"))?;
    let hook = probe.write(name, text)?;
    // RUBYOPT has no quoting.
    if let Some(hook) = hook
        .to_str()
        .filter(|path| !path.contains(char::is_whitespace))
    {
        probe.prepend("RUBYOPT", &format!("-r{hook}"), " ");
    }
    Ok(hook)
}
