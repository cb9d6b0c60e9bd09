//! Gets our hooks into the Python processes of a run.
//!
//! Python loads a `sitecustomize` from `PYTHONPATH` if there is one. No variable names a module,
//! so a wrapper that replaces `PYTHONPATH` can cost the results, but cannot break the run.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use crate::runners::{Hook, Probe, RunnerCall, Shim, ShimCall, registry};
use crate::source::language::Language;

/// The modules that the runners' own hooks share.
const SHARED: &[Hook] = &[
    Hook::new("sitecustomize.py", include_str!("sitecustomize.py")),
    Hook::new("regress_checkout.py", include_str!("regress_checkout.py")),
    Hook::new("regress_children.py", include_str!("regress_children.py")).selective(),
    Hook::new("regress_events.py", include_str!("regress_events.py")),
    Hook::new("regress_hiding.py", include_str!("regress_hiding.py")),
    Hook::new("regress_lines.py", include_str!("regress_lines.py")).selective(),
    Hook::new("regress_state.py", include_str!("regress_state.py")).selective(),
    Hook::new("regress_uses.py", include_str!("regress_uses.py")).selective(),
    Hook::new(
        "regress_pytest_uses.py",
        include_str!("pytest/regress_pytest_uses.py"),
    )
    .selective(),
    Hook::new(
        "regress_unittest_uses.py",
        include_str!("unittest/regress_unittest_uses.py"),
    )
    .selective(),
];

/// The folder of the hooks, in the probe's.
pub const FOLDER: &str = "python";

/// Puts the hooks back on a replaced `PYTHONPATH`.
pub const SHIM: Shim = Shim {
    programs: &["python", "python3", "coverage", "uv", "poetry", "pipenv"],
    run: restore_path,
};

pub fn restore_path(mut launch: ShimCall) -> io::Result<u8> {
    let hooks = launch.path(FOLDER).to_string_lossy().into_owned();
    let own = launch.variable("PYTHONPATH");
    if launch.is_asked() && !own.as_ref().is_some_and(|own| own.contains(&hooks)) {
        let rest = own.map(|own| format!(":{own}")).unwrap_or_default();
        launch.set("PYTHONPATH", hooks + &rest);
        launch.unset("REGRESS_PYTHONPATH_WAS_EMPTY");
    }
    launch.exec()
}

pub fn install(probe: &mut Probe) -> io::Result<()> {
    let folder = probe.path(FOLDER);
    if folder.exists() {
        return Ok(());
    }
    for hook in SHARED.iter().chain(registry::hooks(Language::Python)) {
        probe.write_hook(FOLDER, hook)?;
    }
    let awaited: BTreeMap<&str, &str> = registry::hooks(Language::Python)
        .flat_map(|hook| {
            hook.modules
                .iter()
                .map(|module| (*module, hook.file.trim_end_matches(".py")))
        })
        .collect();
    let table = format!("HOOKS = {}", serde_json::to_string(&awaited)?);
    let start = include_str!("regress_start.py").replace("HOOKS = {}", &table);
    probe.write(&format!("{FOLDER}/regress_start.py"), &start)?;
    let folder = folder.to_string_lossy();
    // `PYTHONPATH ?= src` and `${PYTHONPATH:-src}` would take our value for the user's.
    if probe.variable("PYTHONPATH").is_some() || !probe.runner_calls().iter().any(sets_own_path) {
        // `${PYTHONPATH:+$PYTHONPATH:}src` leaves no empty entry where the variable is unset.
        let is_careful = |call: &RunnerCall| {
            (call.command.scope.variable("PYTHONPATH"))
                .is_some_and(|value| value.text.contains("${PYTHONPATH:+"))
        };
        if probe.variable("PYTHONPATH").is_none() && !probe.runner_calls().iter().any(is_careful) {
            probe.set("REGRESS_PYTHONPATH_WAS_EMPTY", "1");
        }
        probe.prepend("PYTHONPATH", &folder, ":");
    }
    let shims = registry::profiles_of(Language::Python).flat_map(|profile| profile.shims);
    for program in BTreeSet::from_iter(shims.flat_map(|shim| shim.programs)) {
        probe.shim(program);
    }
    Ok(())
}

/// Whether the command gives `call` a `PYTHONPATH` that does not extend the inherited one.
pub fn sets_own_path(call: &RunnerCall) -> bool {
    let extends = |text: &str| {
        ["$PYTHONPATH", "${PYTHONPATH}", "${PYTHONPATH:+"]
            .iter()
            .any(|form| text.contains(form))
    };
    call.command
        .scope
        .variable("PYTHONPATH")
        .is_some_and(|value| !extends(&value.text))
}
