//! Asks the runners that live in a Node process, through one script that every such process loads first.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::base::text::escaped;
use crate::base::words::lists;
use crate::runners::{Hook, Probe, Shim, ShimCall, registry};
use crate::source::language::Language;

/// The scripts that the runners' own hooks share, and those for the programs that start runners.
const SHARED: &[Hook] = &[
    Hook::new("ending.cjs", include_str!("hooks/ending.cjs")),
    Hook::new("environment.cjs", include_str!("hooks/environment.cjs")),
    Hook::new("failure.cjs", include_str!("hooks/failure.cjs")),
    Hook::new("lines.cjs", include_str!("hooks/lines.cjs")).selective(),
    Hook::new(
        "lines-children.cjs",
        include_str!("hooks/lines-children.cjs"),
    )
    .selective(),
    Hook::new("nx.cjs", include_str!("hooks/nx.cjs"))
        .watching(r"/(nx/(dist/)?bin/nx|lerna/(dist/)?cli)\.js$"),
    Hook::new("preload.cjs", include_str!("hooks/preload.cjs")),
    Hook::new("report.cjs", include_str!("hooks/report.cjs")),
    Hook::new("skipping.cjs", include_str!("hooks/skipping.cjs")).selective(),
    Hook::new("source.cjs", include_str!("hooks/source.cjs")),
    Hook::new("turbo.cjs", include_str!("hooks/turbo.cjs")).watching("/turbo/bin/turbo$"),
    Hook::new("uses.cjs", include_str!("hooks/uses.cjs")).selective(),
    Hook::new("uses-calls.cjs", include_str!("hooks/uses-calls.cjs")).selective(),
    Hook::new("uses-files.cjs", include_str!("hooks/uses-files.cjs")).selective(),
];

const PRELOAD: &str = "javascript/preload.cjs";

/// The main script of a hook whose runner may be started from any program.
pub const ANY_SCRIPT: &str = "";

/// The programs that start each runner, under the first of them.
fn programs() -> BTreeMap<&'static str, Vec<&'static str>> {
    let program = |command: &'static str| command.split(' ').next().unwrap_or(command);
    registry::profiles_of(Language::JavaScript)
        .map(|profile| {
            let all = profile.commands.iter().copied().map(program).collect();
            (program(profile.name()), all)
        })
        .collect()
}

/// The programs of the runners that live in a Node process, and that no hook reads.
fn unhooked() -> Vec<&'static str> {
    // These hand the tests to a runner that is read, and Bun also starts scripts.
    const STARTERS: &str = "borp bun react-scripts craco react-app-rewired";
    let profiles = registry::profiles_of(Language::JavaScript).filter(|it| it.hooks.is_empty());
    (profiles.flat_map(|profile| profile.commands))
        .filter_map(|command| command.split(' ').next())
        .filter(|program| !lists(STARTERS, program))
        .collect()
}

pub fn is_installed(probe: &Probe) -> bool {
    probe.path(PRELOAD).exists()
}

pub fn install(probe: &mut Probe) -> io::Result<()> {
    if is_installed(probe) {
        return Ok(());
    }
    let mut watchers = Vec::new();
    for hook in SHARED.iter().chain(registry::hooks(Language::JavaScript)) {
        probe.write_hook("javascript", hook)?;
        watchers.extend(hook.main_script.map(|pattern| (pattern, hook.file)));
    }
    probe.write(
        "javascript/watchers.json",
        &serde_json::to_string(&watchers)?,
    )?;
    probe.write(
        "javascript/programs.json",
        &serde_json::json!({"programs": programs(), "unhooked": unhooked()}).to_string(),
    )?;
    let option = format!("--require {}", quoted(&probe.path(PRELOAD)));
    probe.prepend("NODE_OPTIONS", &option, " ");
    probe.shim("node");
    Ok(())
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", escaped(&path.to_string_lossy(), "\\\""))
}

pub const SHIM: Shim = Shim {
    programs: &["node"],
    run: restore_options,
};

/// Scripts often replace `NODE_OPTIONS`. Under Node's permission model the script could not be read.
fn restore_options(mut launch: ShimCall) -> io::Result<u8> {
    let hook = quoted(&launch.path(PRELOAD));
    let own = launch.variable("NODE_OPTIONS").unwrap_or_default();
    let arguments = launch.arguments.iter().filter_map(|word| word.to_str());
    let is_restricted = (arguments.chain(own.split(' ')))
        .any(|word| ["--permission", "--experimental-permission"].contains(&word));
    if is_restricted {
        // What it starts could not be told from what its tests start.
        launch.leave();
        let own = launch.variable("NODE_OPTIONS").unwrap_or_default();
        if own.contains(&hook) {
            let left = own.replacen(&format!("--require={hook}"), "", 1);
            launch.set("NODE_OPTIONS", left.trim_start());
        }
    } else if !own.contains(&hook) {
        // The hook tells by the `=` that the blank after it is not the script's own.
        launch.set("NODE_OPTIONS", format!("--require={hook} {own}").trim_end());
    }
    launch.exec()
}
