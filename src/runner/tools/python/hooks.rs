//! Gets our hooks into the Python processes of a run.
//!
//! Python loads a `sitecustomize` from `PYTHONPATH` if there is one. No variable names a module,
//! so a wrapper that replaces `PYTHONPATH` can cost the results, but cannot break the run.

use std::io;

use crate::language::Language;
use crate::runner::tools::{self, Hook};
use crate::runner::{Probe, Suite};
use crate::shell;

/// The modules that the runners' own hooks share.
const SHARED: &[Hook] = &[
    Hook::new("sitecustomize.py", include_str!("sitecustomize.py")),
    Hook::new("regress_checkout.py", include_str!("regress_checkout.py")),
    Hook::new("regress_events.py", include_str!("regress_events.py")),
    Hook::new("regress_trace.py", include_str!("regress_trace.py")),
];

/// The folder of the hooks, in the probe's.
pub const FOLDER: &str = "python";

/// The programs in front of which a shim puts the hooks back on a replaced `PYTHONPATH`.
const STARTERS: [&str; 8] = [
    "python", "python3", "pytest", "py.test", "coverage", "uv", "poetry", "pipenv",
];

pub fn install(probe: &mut Probe) -> io::Result<()> {
    let folder = probe.path(FOLDER);
    if folder.exists() {
        return Ok(());
    }
    for hook in SHARED.iter().chain(tools::hooks(Language::Python)) {
        probe.write(&format!("{FOLDER}/{}", hook.file), hook.text)?;
    }
    let folder = folder.to_string_lossy();
    // `PYTHONPATH ?= src` and `${PYTHONPATH:-src}` would take our value for the user's.
    if probe.variable("PYTHONPATH").is_some() || !probe.suites().iter().any(sets_own_path) {
        if probe.variable("PYTHONPATH").is_none() {
            probe.set("REGRESS_PYTHONPATH_WAS_EMPTY", "1");
        }
        probe.prepend("PYTHONPATH", &folder, ":");
    }
    let shim = format!(
        "hooks={}\n[ -z \"$REGRESS_EVENTS\" ] || case $PYTHONPATH in\n  *\"$hooks\"*) ;;\n  \
         *) export PYTHONPATH=\"$hooks${{PYTHONPATH:+:$PYTHONPATH}}\"; unset REGRESS_PYTHONPATH_WAS_EMPTY ;;\nesac\nreal \"$@\"",
        shell::quote(&folder)
    );
    for program in STARTERS {
        if probe.has_program(program) {
            probe.shim(program, &shim)?;
        }
    }
    Ok(())
}

/// Whether the command gives `suite` a `PYTHONPATH` that does not extend the inherited one.
pub fn sets_own_path(suite: &Suite) -> bool {
    let extends = |text: &str| {
        ["$PYTHONPATH", "${PYTHONPATH}", "${PYTHONPATH:+"]
            .iter()
            .any(|form| text.contains(form))
    };
    suite
        .call
        .scope
        .variable("PYTHONPATH")
        .is_some_and(|value| !extends(&value.text))
}
