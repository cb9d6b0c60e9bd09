//! The signs that a project is tested with pytest.

use std::path::Path;

use super::settings;

pub const COMMAND: &str = "pytest";

pub const MANIFESTS: [&str; 2] = ["pytest.ini", "pytest.toml"];

pub struct Usage {
    pub is_configured: bool,
    pub is_used: bool,
    pub runs_django_tests: bool,
}

impl Usage {
    /// `manifests` is the text of those in `root`, and `sources` that of some test files.
    pub fn of(root: &Path, manifests: &str, sources: &[String]) -> Self {
        // A linter's rule set of that name says nothing about the runner.
        let declared = manifests.replace("flake8-pytest", "");
        // unittest would pass over a plain test function in silence.
        let needs_pytest = |source: &String| {
            source.contains("pytest")
                || source.contains("\ndef test")
                || source.starts_with("def test")
        };
        let is_configured = settings::in_folder(root).is_some();
        Self {
            is_configured,
            is_used: is_configured
                || declared.contains("pytest")
                || sources.iter().any(needs_pytest),
            runs_django_tests: is_configured || declared.contains("pytest-django"),
        }
    }
}
