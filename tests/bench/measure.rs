//! The time and peak memory of one command.

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};

/// The system keeps one peak for all children, so the benchmark starts itself with this for each measurement.
pub const ARGUMENT: &str = "--measure";

pub struct Sample {
    pub time: Duration,
    /// Of the largest process among the command and its descendants.
    pub peak_kib: u64,
    pub exit_code: u64,
}

pub fn sample(words: &[String], dir: &Path) -> io::Result<Sample> {
    let output = Command::new(std::env::current_exe()?)
        .arg(ARGUMENT)
        .args(words)
        .current_dir(dir)
        // Cargo adds folders to it, which every program would search at its start.
        .env_remove("LD_LIBRARY_PATH")
        .output()?;
    let figures = String::from_utf8_lossy(&output.stdout);
    let figures: Vec<u64> = figures.split_whitespace().flat_map(str::parse).collect();
    let [nanoseconds, peak_kib, exit_code] = figures[..] else {
        return Err(io::Error::other(format!("{words:?} was not measured")));
    };
    Ok(Sample {
        time: Duration::from_nanos(nanoseconds),
        peak_kib,
        exit_code,
    })
}

pub fn as_child(words: &[String]) -> io::Result<()> {
    let mut command = Command::new(&words[0]);
    command
        .args(&words[1..])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status()?;
    let time = start.elapsed().as_nanos();
    let per_kib = if cfg!(target_os = "macos") { 1024 } else { 1 };
    let peak = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() / per_kib;
    let code = status.code().unwrap_or(-1);
    writeln!(io::stdout(), "{time} {peak} {code}")
}
