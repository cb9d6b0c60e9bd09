//! Turborepo and Nx, which stand between a command and its runners.

use std::io;

use crate::runner::{Probe, Results};

pub fn ask(_probe: &mut Probe) -> io::Result<()> {
    Ok(())
}

pub fn note_replays(_probe: &Probe, _results: &mut Results) {}
