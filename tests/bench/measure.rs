//! The time, CPU time and peak memory of one command.

use std::io::{
    Write, {self},
};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use nix::sys::wait::wait;

/// The system keeps one peak for all children, so the benchmark starts itself with this for each measurement.
pub const ARGUMENT: &str = "--measure";

pub struct Sample {
    pub time: Duration,
    /// Of the command and all its descendants.
    pub cpu: Duration,
    /// Of the largest process among the command and its descendants.
    pub peak_kib: u64,
    pub exit_code: u64,
}

/// Holds this thread, and all that it starts, to the first core. Only Linux can do that.
pub fn keep_to_one_core() -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
        let (allowed, mut one) = (sched_getaffinity(None)?, CpuSet::new());
        one.set(
            (0..CpuSet::MAX_CPU)
                .find(|core| allowed.is_set(*core))
                .unwrap_or(0),
        );
        sched_setaffinity(None, &one)?;
    }
    Ok(())
}

/// Gives `command` a store of the benchmark's own.
pub fn apart(command: &mut Command) -> &mut Command {
    let store = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-store");
    // Cargo adds folders to the second, which every program would search at its start.
    command
        .env("REGRESS_CACHE_DIR", store)
        .env_remove("LD_LIBRARY_PATH")
}

pub fn sample(words: &[String], dir: &Path) -> io::Result<Sample> {
    let output = apart(&mut Command::new(std::env::current_exe()?))
        .arg(ARGUMENT)
        .args(words)
        .current_dir(dir)
        .output()?;
    let figures = String::from_utf8_lossy(&output.stdout);
    let figures: Vec<u64> = figures.split_whitespace().flat_map(str::parse).collect();
    let [nanoseconds, cpu_microseconds, peak_kib, exit_code] = figures[..] else {
        return Err(io::Error::other(format!("{words:?} was not measured")));
    };
    Ok(Sample {
        time: Duration::from_nanos(nanoseconds),
        cpu: Duration::from_micros(cpu_microseconds),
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
    // A process is counted once it has been waited for, and a runner may not wait for its workers.
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_child_subreaper(true)?;
    let start = Instant::now();
    let status = command.status()?;
    let time = start.elapsed().as_nanos();
    while wait().is_ok() {}
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let cpu = (usage.user_time() + usage.system_time()).num_microseconds();
    let per_kib = if cfg!(target_os = "macos") { 1024 } else { 1 };
    let peak = usage.max_rss() / per_kib;
    let code = status.code().unwrap_or(-1);
    writeln!(io::stdout(), "{time} {cpu} {peak} {code}")
}
