//! The variables that a run gets from the project rather than from our own environment, for masking.

use itertools::Itertools;

use super::Job;
use crate::base::{files, secrets};

/// The files from which test frameworks and `dotenv` libraries load variables.
const DOTENV_FILES: [&str; 4] = [".env", ".env.local", ".env.test", ".env.test.local"];

impl Job {
    /// Has the secrets masked that `regress.toml`, the command, its scripts and `.env` files set.
    pub(super) fn remember_secrets(&self) {
        (self.command().env.iter()).for_each(|(name, value)| secrets::remember(name, value));
        let services = self.all_services().into_iter().map(|service| service.start);
        for command in services.chain([self.command().text.clone()]) {
            // It may hold a URL with a password, or an option such as `--token=...`.
            secrets::remember("", &command.replace(['"', '\''], ""));
        }
        if let Some(tree) = self.command().tree() {
            let of_calls = tree.runner_calls().map(|suite| &suite.command.scope);
            let scopes = tree.walk().map(|step| &step.scope).chain(of_calls);
            (scopes.flat_map(|scope| &scope.variables))
                .filter(|variable| !variable.value.expands)
                .for_each(|variable| secrets::remember(&variable.name, &variable.value.text));
        }
        let dirs = [&self.suite.root, &self.command().dir].into_iter().dedup();
        for file in dirs.flat_map(|dir| DOTENV_FILES.map(|name| dir.join(name))) {
            let text = files::text_or_empty(&file);
            for (name, value) in text.lines().filter_map(|line| line.split_once('=')) {
                secrets::remember(name.trim().trim_start_matches("export "), unquoted(value));
            }
        }
    }
}

/// A value of a `.env` file, without its quotes or its comment.
fn unquoted(value: &str) -> &str {
    let value = value.trim();
    let inside = match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..].split(quote).next(),
        _ => value.split(" #").next(),
    };
    inside.unwrap_or(value).trim()
}
