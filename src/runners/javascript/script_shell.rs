//! Keeps the shims ahead of `node_modules/.bin`, which a package manager puts first on the `PATH` of a script.

use std::os::unix::process::CommandExt;
use std::{env, io};

use crate::runners::{Probe, Shim, ShimCall};

/// npm, pnpm and Bun look for a script's shell on that `PATH`.
pub const SHIM: Shim = Shim {
    programs: &["sh", "bash"],
    run: start_shell,
};

pub fn keep_shims_first(probe: &mut Probe) -> io::Result<()> {
    for shell in SHIM.programs {
        probe.shim(shell);
    }
    // Yarn does not, so a hook does the same inside it.
    super::hooks::install(probe)
}

fn start_shell(mut launch: ShimCall) -> io::Result<u8> {
    let mut folders = Vec::from_iter(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    folders.sort_by_key(|it| *it != launch.shims());
    launch.set("PATH", env::join_paths(folders).map_err(io::Error::other)?);
    // A shell names itself in its messages.
    let mut shell = launch.command();
    Err(shell.arg0(&launch.program).args(&launch.arguments).exec())
}
