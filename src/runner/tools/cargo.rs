//! `cargo test`.

use super::{Profile, Runner};
use crate::files;
use crate::runner::arguments::{Arguments, first_operand, lists};
use crate::runner::{Call, Language, Selection};

#[derive(Debug)]
pub struct Cargo;

pub(super) const PROFILE: Profile = Profile {
    valued: "-p --package --exclude -F --features --target --target-dir --manifest-path --profile --test --bin --example --bench -j --jobs \
        --color --message-format --config -Z --skip --test-threads --format",
    filters: "-p --package --exclude --lib --bins --bin --test --tests --doc --examples --example --benches --bench --all-targets \
        --no-default-features --skip --ignored",
    variants: "--target",
    extras: "--all-features -F --features --include-ignored",
    idle: "--no-run --list",
    summaries: &["{} passed"],
    ..Profile::new(Language::Rust, &["cargo test"])
};

/// If `call` is `cargo` with one of `subcommands`, the number of words up to and including it.
pub(super) fn subcommand(call: &Call, subcommands: &str) -> Option<usize> {
    let toolchain = usize::from(call.arguments().first()?.text.starts_with('+'));
    let at = 1 + toolchain + first_operand(&call.arguments()[toolchain..], "--color --config -Z")?;
    (call.program() == "cargo" && lists(subcommands, &call.words[at].text)).then_some(at + 1)
}

/// Cargo's operands are parts of test names, and its reach is a matter of packages.
pub(super) fn selection(profile: &Profile, call: &Call, arguments: &Arguments) -> Selection {
    let mut selection = profile.selection_by_options(call, arguments);
    selection.filters.extend(
        arguments
            .operands()
            .filter(|word| !word.expands)
            .map(|word| word.text.clone()),
    );
    let named = arguments.values("--manifest-path").last();
    let manifest = call.scope.path(named.unwrap_or("Cargo.toml"));
    selection.paths = named
        .and(manifest.parent())
        .map(Into::into)
        .into_iter()
        .collect();
    let table = files::read_text(&manifest)
        .ok()
        .flatten()
        .and_then(|text| text.parse::<toml::Table>().ok())
        .unwrap_or_default();
    let has_default_members = table
        .get("workspace")
        .is_some_and(|workspace| workspace.get("default-members").is_some());
    let whole_workspace = arguments.has("--workspace --all");
    if has_default_members && !whole_workspace {
        selection.filters.push("default-members".to_owned());
    }
    selection.stops_at_nested_projects = table.contains_key("package")
        && named.is_none()
        && !(table.contains_key("workspace") && (whole_workspace || has_default_members));
    selection
}

impl Runner for Cargo {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn recognize(&self, call: &Call) -> Option<usize> {
        subcommand(call, "test t")
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        selection(&PROFILE, call, arguments)
    }
}
