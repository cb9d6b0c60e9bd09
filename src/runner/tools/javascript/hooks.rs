//! Asks the runners that live in a Node process, through one script that every such process loads first.

use std::io;
use std::path::Path;

use super::escaped;
use crate::runner::Probe;
use crate::shell;

const SCRIPTS: [(&str, &str); 12] = [
    ("jest.cjs", include_str!("hooks/jest.cjs")),
    ("measure.cjs", include_str!("hooks/measure.cjs")),
    ("mocha.cjs", include_str!("hooks/mocha.cjs")),
    ("node.cjs", include_str!("hooks/node.cjs")),
    ("playwright.cjs", include_str!("hooks/playwright.cjs")),
    ("preload.cjs", include_str!("hooks/preload.cjs")),
    ("report.cjs", include_str!("hooks/report.cjs")),
    ("script.cjs", include_str!("hooks/script.cjs")),
    ("source.cjs", include_str!("hooks/source.cjs")),
    ("trace.cjs", include_str!("hooks/trace.cjs")),
    ("vitest-worker.cjs", include_str!("hooks/vitest-worker.cjs")),
    ("vitest.cjs", include_str!("hooks/vitest.cjs")),
];

pub fn install(probe: &mut Probe) -> io::Result<()> {
    let preload = probe.path("javascript/preload.cjs");
    if preload.exists() {
        return Ok(());
    }
    for (name, script) in SCRIPTS {
        probe.write(&format!("javascript/{name}"), script)?;
    }
    let option = format!(
        "--require \"{}\"",
        escaped(&preload.to_string_lossy(), "\\\"")
    );
    probe.prepend("NODE_OPTIONS", &option, " ");
    // A shim for a program that is not there would make scripts believe that it is.
    let path = probe.variable("PATH").unwrap_or_default();
    if !path
        .split(':')
        .any(|dir| Path::new(dir).join("node").is_file())
    {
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
