//! `Cargo.toml`.

use std::path::Path;

use crate::base::files;

pub const FILE_NAME: &str = "Cargo.toml";

/// `None` for a file that is not there, or that cargo itself would refuse.
pub fn read(file: &Path) -> Option<toml::Table> {
    files::read_text(file).ok()??.parse().ok()
}

/// Whether it names the packages that a bare `cargo test` tests.
pub fn has_default_members(manifest: &toml::Table) -> bool {
    manifest
        .get("workspace")
        .is_some_and(|workspace| workspace.get("default-members").is_some())
}
