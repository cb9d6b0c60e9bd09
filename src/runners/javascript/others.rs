//! Runners that are only recognised: `regress` runs them whole and goes by their exit status.

use crate::project::manifest::{keys_and_strings, package};
use crate::runners::arguments::Arguments;
use crate::runners::{
    DisableWatch, Intent, NonTestCommand, Profile, ProgramCall, Runner, RunnerCall,
};

pub const PLAIN: Profile = Profile {
    valued: "-r --require -m --match -i --ignore --config --reporter --timeout",
    filters: "-m --match --grep --filter",
    watch: "-w --watch --no-single-run --auto-watch",
    update: "-u --update-snapshots --snapshot",
    own_files: &["ava.config.", "karma.conf."],
    section: "ava",
    known_as: "ava",
    started_by: &["karma"],
    enters: |call, project| match call.command.program() {
        "ava" | "tap" => super::has_same_runner(call, project),
        _ => super::has_no_test_script(call, project),
    },
    name_filters: "-m --match --grep",
    ..super::profile(&[
        "ava",
        "tap",
        "tape",
        "uvu",
        "borp",
        "qunit",
        "lab",
        "poku",
        "karma start",
        "web-test-runner",
        "wtr",
        "ember test",
    ])
};

const ANGULAR: Profile = Profile {
    watch: "--watch",
    disable_watch: Some(DisableWatch::Option("--watch=false")),
    ..super::profile(&["ng test"])
};

pub const CYPRESS: Profile = Profile {
    valued: "-b --browser -s --spec -c --config",
    filters: "-s --spec",
    end_to_end: true,
    own_files: &["cypress.config."],
    unscripted: super::convention::installed("cypress", "cypress run"),
    known_as: "cypress",
    ..super::profile(&[
        "cypress run",
        "wdio",
        "nightwatch",
        "testcafe",
        "protractor",
        "ng e2e",
        "detox test",
    ])
};

pub const HARDHAT: Profile = Profile {
    valued: "--network --grep --config",
    filters: "--grep",
    unscripted: super::convention::installed("hardhat", "hardhat test"),
    ..super::profile(&["hardhat test"])
};

#[derive(Debug)]
pub struct Angular;

impl Runner for Angular {
    fn profile(&self) -> &Profile {
        &ANGULAR
    }

    fn needs_a_browser(&self, call: &RunnerCall) -> bool {
        let manifest = keys_and_strings(&call.path(package::FILE_NAME));
        manifest.lines().any(|name| name == "karma")
    }

    fn intent(&self, _call: &ProgramCall, arguments: &Arguments) -> Result<Intent, NonTestCommand> {
        if arguments.options("--watch --no-watch").next().is_none() {
            return Ok(Intent::WatchByDefault);
        }
        ANGULAR.intent_by_options(arguments)
    }
}
