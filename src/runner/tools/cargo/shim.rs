//! The shim in front of cargo: notes where tests start, and drops the options that hide their names.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};

use super::LEADING_VALUED;
use crate::runner::{Launch, Shim};
use crate::words::lists;

/// A file in the probe's folder, with a line for each start.
pub const STARTS: &str = "cargo-starts";

pub const SHIM: Shim = Shim {
    programs: &["cargo"],
    run,
};

fn run(mut launch: Launch) -> io::Result<u8> {
    let subcommand = match subcommand(&launch.arguments).filter(|_| launch.is_asked()) {
        Some("t" | "test") => "test",
        Some("nextest") => "nextest",
        _ => return launch.exec(),
    };
    let line = format!(
        "cargo {subcommand} {}\n",
        std::env::current_dir()?.display()
    );
    let starts = File::options()
        .create(true)
        .append(true)
        .open(launch.path(STARTS));
    starts
        .and_then(|mut file| file.write_all(line.as_bytes()))
        .ok();
    let mut previous = String::new();
    for word in std::mem::take(&mut launch.arguments) {
        let text = word.to_string_lossy().into_owned();
        launch
            .arguments
            .extend(match (subcommand, &*previous, &*text) {
                ("test", _, "-q" | "--quiet" | "--format=terse") => None,
                ("test", "--format", "terse") => Some("pretty".into()),
                ("nextest", _, option) if option.starts_with("--status-level=") => None,
                ("nextest", "--status-level", _) => Some("skip".into()),
                _ => Some(word),
            });
        previous = text;
    }
    match subcommand {
        "test" => launch.set("CARGO_TERM_QUIET", "false"),
        _ => launch.set("NEXTEST_STATUS_LEVEL", "skip"),
    }
    launch.leave();
    launch.exec()
}

fn subcommand(arguments: &[OsString]) -> Option<&str> {
    let mut words = arguments
        .iter()
        .map(|word| word.to_str().unwrap_or_default());
    loop {
        match words.next()? {
            word if lists(LEADING_VALUED, word) => drop(words.next()),
            word if word.starts_with(['+', '-']) => {}
            word => return Some(word),
        }
    }
}
