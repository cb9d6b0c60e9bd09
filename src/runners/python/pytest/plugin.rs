//! The way in where `PYTHONPATH` is replaced or ignored and no shim is passed, as in `PYTHONPATH=src .venv/bin/pytest`.

use std::io;

use super::Pytest;
use super::settings::Configuration;
use crate::base::files;
use crate::base::shell::{self, Word};
use crate::base::words::lists;
use crate::runners::python::hooks;
use crate::runners::{Probe, RunnerCall};

/// An older pytest looks for plugins before it applies the setting.
const FIRST_VERSION: (u32, u32) = (8, 4);

/// The files of an installed plugin.
const PLUGIN: [(&str, &str); 3] = [
    (
        "regress-0.dist-info/METADATA",
        "Metadata-Version: 2.1\nName: regress\nVersion: 0\n",
    ),
    (
        "regress-0.dist-info/entry_points.txt",
        "[pytest11]\nregress = regress_plugin\n",
    ),
    ("regress_plugin.py", include_str!("regress_plugin.py")),
];

/// The hooks' folder joins the `pythonpath` setting, on which pytest looks for installed plugins. One that it does not find is no error.
pub fn ask(probe: &mut Probe) -> io::Result<()> {
    let calls: Vec<&RunnerCall> = probe.calls_of(&Pytest).collect();
    let is_isolated = |call: &RunnerCall| {
        call.command
            .scope
            .launcher
            .iter()
            .any(|word| lists("-I -E -Im", &word.text))
    };
    let needs_it = |call: &&&RunnerCall| hooks::sets_own_path(call) || is_isolated(call);
    let Some(call) = calls.iter().find(needs_it) else {
        return Ok(());
    };
    let configuration = Configuration::of_call(call);
    // The option replaces the setting, so that must be known, and the same for every call.
    let is_known = |call: &&RunnerCall| {
        Configuration::of_call(call) == configuration && !call.arguments.has("--rootdir")
    };
    let can_load = |call: &&RunnerCall| {
        let autoload = call.command.scope.value("PYTEST_DISABLE_PLUGIN_AUTOLOAD");
        // pytest 7 crashes on the option if it has no settings file.
        let is_recent =
            version(call).map_or(configuration.file.is_some(), |it| it >= FIRST_VERSION);
        is_recent && autoload.is_none_or(|value| value.is_empty())
    };
    let is_overridden = configuration
        .words("addopts")
        .iter()
        .any(|word| word.text.contains("pythonpath"));
    if is_overridden || !calls.iter().all(|call| is_known(call) && can_load(call)) {
        return Ok(());
    }
    let mut path = configuration.words("pythonpath");
    path.push(Word::literal(&probe.path(hooks::FOLDER).to_string_lossy()));
    let setting = shell::quote(&format!("pythonpath={}", shell::join(&path)));
    for (name, text) in PLUGIN {
        probe.write(&format!("{}/{name}", hooks::FOLDER), text)?;
    }
    let option = format!("-o {setting}");
    probe.prepend("PYTEST_ADDOPTS", &option, " ");
    Ok(())
}

/// The version of pytest in the environment that `call` is started from by a path.
fn version(call: &RunnerCall) -> Option<(u32, u32)> {
    let scope = &call.command.scope;
    let mut programs = scope.launcher.iter().chain(call.command.words.first());
    let program = scope.path(&programs.rfind(|word| word.text.contains("bin/"))?.text);
    let libraries = files::entries(&program.parent()?.with_file_name("lib"));
    let mut packages =
        (libraries.iter()).flat_map(|dir| files::entries(&dir.join("site-packages")));
    packages.find_map(|package| {
        let name = package.file_name()?.to_str()?.strip_prefix("pytest-")?;
        let mut numbers = name.split('.').map(|number| number.parse().ok());
        Some((numbers.next()??, numbers.next()??))
    })
}
