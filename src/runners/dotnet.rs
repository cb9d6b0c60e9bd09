//! `dotnet test`, which is run whole.

use super::{Convention, Conventions, Profile, ProjectFolder, Runner};
use crate::base::{files, shell};
use crate::source::language::Language;

const PROFILE: Profile = Profile {
    valued: "--filter -c --configuration -f --framework -l --logger -v --verbosity",
    filters: "--filter -f --framework --no-build --no-restore",
    idle: "-t --list-tests",
    summaries: &["Passed: {}", "No test is available"],
    takes_paths: false,
    started_by: &["dotnet"],
    ..Profile::new(Language::DotNet, &["dotnet test"])
};

#[derive(Debug)]
pub struct DotNet;

impl Runner for DotNet {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn conventions(&self, folder: &ProjectFolder) -> Conventions {
        let entries = files::entries(folder.root);
        let with_ending = |ending| {
            entries
                .iter()
                .filter(move |path| path.extension().is_some_and(|own| own == ending))
        };
        // Solutions, then projects.
        let mut manifests = ["sln", "slnx", "csproj", "fsproj"]
            .into_iter()
            .flat_map(with_ending);
        let Some(file) = manifests.next().filter(|_| !folder.tests.is_empty()) else {
            return Ok(Vec::new());
        };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        // `dotnet` refuses to choose among several.
        let command = match manifests.next() {
            Some(_) => format!("dotnet test {}", shell::quote(&name)),
            None => "dotnet test".to_owned(),
        };
        Ok(vec![Convention::usual(command, file)])
    }
}
