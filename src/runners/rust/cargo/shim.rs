//! The shim in front of cargo: notes where tests start, and undoes the settings that hide their names.
//!
//! It uses options for that, since tests would inherit a variable.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::LEADING_VALUED;
use crate::base::words::lists;
use crate::project::manifest::toml_value;
use crate::runners::{Shim, ShimCall};

/// A file in the probe's folder, with a line for each start.
pub const STARTS: &str = "cargo-starts";

pub const SHIM: Shim = Shim {
    programs: &["cargo"],
    run,
};

fn run(mut launch: ShimCall) -> io::Result<u8> {
    let Some(at) = subcommand(&launch.arguments).filter(|_| launch.is_asked()) else {
        return launch.exec();
    };
    let word = |at: usize| launch.arguments.get(at).and_then(|word| word.to_str());
    let runner = match (word(at), word(at + 1)) {
        (Some("t" | "test"), _) => {
            let is_quiet = is_set_quiet(&launch);
            name_each_test(&mut launch.arguments, at, is_quiet);
            "cargo test"
        }
        (Some("nextest"), next) => {
            if matches!(next, Some("r" | "run")) {
                list_each_status(&mut launch.arguments, at + 1);
            }
            "cargo nextest"
        }
        _ => return launch.exec(),
    };
    let line = format!("{runner} {}\n", env::current_dir()?.display());
    let starts = File::options()
        .create(true)
        .append(true)
        .open(launch.path(STARTS));
    starts
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .ok();
    launch.leave();
    launch.exec()
}

/// The index of the subcommand.
fn subcommand(arguments: &[OsString]) -> Option<usize> {
    let mut words = arguments
        .iter()
        .map(|word| word.to_str().unwrap_or_default())
        .enumerate();
    loop {
        match words.next()? {
            (_, word) if lists(LEADING_VALUED, word) => drop(words.next()),
            (_, word) if word.starts_with(['+', '-']) => {}
            (at, _) => return Some(at),
        }
    }
}

fn is_set_quiet(launch: &ShimCall) -> bool {
    let dir = env::current_dir().unwrap_or_default();
    let mut folders = (dir.ancestors().map(|dir| dir.join(".cargo")))
        .chain(launch.variable("CARGO_HOME").map(PathBuf::from))
        .chain(env::home_dir().map(|home| home.join(".cargo")));
    let says_so = |folder: PathBuf| {
        let names = ["config.toml", "config"];
        names
            .iter()
            .any(|name| toml_value(&folder.join(name), &["term", "quiet"]).is_some())
    };
    launch.variable("CARGO_TERM_QUIET").is_some() || folders.any(says_so)
}

fn name_each_test(arguments: &mut Vec<OsString>, subcommand: usize, is_set_quiet: bool) {
    // Only then, because a cargo before 1.63 has no `--config`.
    if is_set_quiet {
        arguments.insert(subcommand + 1, "--config=term.quiet=false".into());
    }
    arguments.retain(|word| {
        !["-q", "--quiet", "--format=terse"]
            .iter()
            .any(|quiet| word == quiet)
    });
    if let Some(at) = arguments
        .windows(2)
        .position(|pair| pair == ["--format", "terse"])
    {
        arguments.drain(at..at + 2);
    }
}

fn list_each_status(arguments: &mut Vec<OsString>, run: usize) {
    const OPTION: &str = "--status-level";
    if let Some(at) = arguments.windows(2).position(|pair| pair[0] == OPTION) {
        arguments.drain(at..at + 2);
    }
    arguments.retain(|word| !word.to_string_lossy().starts_with(OPTION));
    arguments.insert(run + 1, format!("{OPTION}=skip").into());
}
