//! Projects that tests of several features start from.

use super::{Dir, STRATEGY, sandbox};

/// A command that proves that it ran, and in which folder.
pub const LOG_FOLDER: &str = r#"basename "$PWD" >> "$RAN_LOG""#;

/// A workspace root with a repo for each name. An empty command leaves that repo without one.
pub fn workspace_of(suites: &[(&str, &str)]) -> Dir {
    let root = sandbox();
    for (name, command) in suites {
        let repo = root.repo(name);
        if !command.is_empty() {
            repo.suite(command);
        }
    }
    let names: String = suites
        .iter()
        .map(|(name, _)| format!("- `{name}`\n"))
        .collect();
    root.file("CLAUDE.md", names);
    root
}

impl Dir {
    /// A current strategy. Each row is location, repo, command and folder; `more` is further sections.
    pub fn strategy_rows(&self, rows: &[[&str; 4]], more: &str) -> &Self {
        let id = self.path.file_name().unwrap().display();
        let rows: String = rows
            .iter()
            .map(|[location, repo, command, folder]| {
                format!("| {location} | {repo} | unit | **/*.sh | {command} | {folder} |\n")
            })
            .collect();
        self.file(
            STRATEGY,
            format!(
                "## Repo ID\n\n`{id}`\n\n## Test Locations\n\n\
                 | Location | Repo | Layers | Test files | Full-suite command | Run from |\n\
                 | --- | --- | --- | --- | --- | --- |\n{rows}\n{more}\n\n## Test Map\n"
            ),
        )
    }
}
