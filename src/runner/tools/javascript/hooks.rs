//! Asks the runners that live in a Node process, through one script that every such process loads first.

use std::collections::BTreeMap;
use std::io;

use crate::language::Language;
use crate::runner::Probe;
use crate::runner::tools::{self, Hook};
use crate::shell;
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
    let preload = probe.path("javascript/preload.cjs");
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
    let option = format!(
        "--require \"{}\"",
        escaped(&preload.to_string_lossy(), "\\\"")
    );
    probe.prepend("NODE_OPTIONS", &option, " ");
    if !probe.has_program("node") {
        return Ok(());
    }
    // Scripts often replace NODE_OPTIONS. Under Node's permission model the script could not be read.
    let shim = format!(
        r#"hook={}
case " $* $NODE_OPTIONS " in
  *" --permission "* | *" --experimental-permission "*) NODE_OPTIONS=${{NODE_OPTIONS#"$hook"}} ;;
  *"$hook"*) ;;
  *) export NODE_OPTIONS="$hook${{NODE_OPTIONS:+ $NODE_OPTIONS}}" ;;
esac
real "$@""#,
        shell::quote(&option)
    );
    probe.shim("node", &shim)
}
