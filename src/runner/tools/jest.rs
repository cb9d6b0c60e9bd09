//! Jest, and `react-scripts`, which starts it.

use super::{Cure, Intent, Profile, Runner};
use crate::runner::arguments::Arguments;
use crate::runner::{Call, Chore, Language};

pub const JEST: Profile = Profile {
    valued: "-c --config -t --testNamePattern -w --maxWorkers --env --testEnvironment --rootDir --roots --projects --selectProjects \
        --ignoreProjects --reporters --coverageReporters --coverageDirectory --collectCoverageFrom --coverageProvider --outputFile \
        --testTimeout --testMatch --testRegex --testPathPattern --testPathPatterns --testPathIgnorePatterns --setupFiles \
        --setupFilesAfterEnv --shard --changedSince --preset --cacheDirectory",
    filters: "-t --testNamePattern --testPathPattern --testPathPatterns --testPathIgnorePatterns --selectProjects --ignoreProjects \
        --shard -o --onlyChanged --changedSince --lastCommit -f --onlyFailures --findRelatedTests",
    variants: "-c --config --testMatch --testRegex --projects --rootDir --roots",
    watch: "--watch --watchAll",
    cure: Some(Cure::Option("--watchAll=false")),
    update: "-u --updateSnapshot --update-snapshot",
    idle: "--listTests --showConfig --clearCache --init",
    summaries: &["{} passed", "No tests found", "skipped, "],
    ..Profile::new(Language::JavaScript, &["jest"])
};

#[derive(Debug)]
pub struct ReactScripts(Profile);

pub const REACT_SCRIPTS: ReactScripts = ReactScripts(Profile {
    commands: &["react-scripts test", "craco test", "react-app-rewired test"],
    cure: Some(Cure::Ci),
    ..JEST
});

impl Runner for ReactScripts {
    fn profile(&self) -> &Profile {
        &self.0
    }

    fn intent(&self, call: &Call, arguments: &Arguments) -> Result<Intent, Chore> {
        let is_told =
            call.scope.variable("CI").is_some() || arguments.options(self.0.watch).next().is_some();
        match self.0.intent_by_options(arguments)? {
            Intent::Test if !is_told => Ok(Intent::WatchByDefault),
            intent => Ok(intent),
        }
    }
}
