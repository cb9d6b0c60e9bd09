//! Asks the runners that live in a Node process, through one script that every such process loads first.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::language::Language;
use crate::runner::tools::{self, Hook};
use crate::runner::{Launch, Probe, Shim};
use crate::text::escaped;

/// The scripts that the runners' own hooks share.
const SHARED: &[Hook] = &[
    Hook::new("measure.cjs", include_str!("hooks/measure.cjs")),
    Hook::new("preload.cjs", include_str!("hooks/preload.cjs")),
    Hook::new("report.cjs", include_str!("hooks/report.cjs")),
    Hook::new("script.cjs", include_str!("hooks/script.cjs")),
    Hook::new("source.cjs", include_str!("hooks/source.cjs")),
    Hook::new("trace.cjs", include_str!("hooks/trace.cjs")),
];

const PRELOAD: &str = "javascript/preload.cjs";

/// The main script of a hook whose runner may be started from any program.
pub const ANY_SCRIPT: &str = "";

/// The programs that start each runner, under the first of them.
fn programs() -> BTreeMap<&'static str, Vec<&'static str>> {
    let program = |command: &'static str| command.split(' ').next().unwrap_or(command);
    tools::profiles()
        .filter(|profile| profile.language == Language::JavaScript)
        .map(|profile| {
            let all = profile.commands.iter().copied().map(program).collect();
            (program(profile.name()), all)
        })
        .collect()
}

pub fn install(probe: &mut Probe) -> io::Result<()> {
    let preload = probe.path(PRELOAD);
    if preload.exists() {
        return Ok(());
    }
    let mut watchers = Vec::new();
    for hook in SHARED.iter().chain(tools::hooks(Language::JavaScript)) {
        probe.write(&format!("javascript/{}", hook.file), hook.text)?;
        watchers.extend(hook.main_script.map(|pattern| (pattern, hook.file)));
    }
    probe.write(
        "javascript/watchers.json",
        &serde_json::to_string(&watchers)?,
    )?;
    probe.write(
        "javascript/programs.json",
        &serde_json::to_string(&programs())?,
    )?;
    probe.prepend("NODE_OPTIONS", &preload_option(&preload), " ");
    probe.shim("node");
    Ok(())
}

fn preload_option(preload: &Path) -> String {
    let path = escaped(&preload.to_string_lossy(), "\\\"");
    format!("--require \"{path}\"")
}

pub const SHIM: Shim = Shim {
    programs: &["node"],
    run: restore_options,
};

/// Scripts often replace `NODE_OPTIONS`. Under Node's permission model the script could not be read.
fn restore_options(mut launch: Launch) -> io::Result<u8> {
    let hook = preload_option(&launch.path(PRELOAD));
    let own = launch.variable("NODE_OPTIONS").unwrap_or_default();
    let arguments = launch.arguments.iter().filter_map(|word| word.to_str());
    let is_restricted = (arguments.chain(own.split(' ')))
        .any(|word| ["--permission", "--experimental-permission"].contains(&word));
    if is_restricted && own.contains(&hook) {
        launch.set("NODE_OPTIONS", own.replacen(&hook, "", 1).trim_start());
    } else if !is_restricted && !own.contains(&hook) {
        launch.set("NODE_OPTIONS", format!("{hook} {own}").trim_end());
    }
    launch.exec()
}
