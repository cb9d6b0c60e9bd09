//! Time and peak memory of the release binary: `cargo bench`, or `cargo bench -- WORD` for some cases.
//!
//! To add a case, write a function that fills a project and list it in [`CASES`].

mod reports;
mod triage;

use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use nix::sys::resource::{UsageWho, getrusage};

const RUNS: usize = 5;
const MEASURE: &str = "--measure";

struct Case {
    name: &'static str,
    /// Fills an empty project.
    prepare: fn(&Path) -> io::Result<()>,
    args: &'static [&'static str],
    /// Text on stdout that shows that the work was done.
    proof: &'static str,
    /// The most time and MiB that it may take.
    budget: Option<(Duration, u64)>,
}

const CASES: &[Case] = &[
    reports::MANY_CASES,
    reports::LONG_LOG,
    triage::GREEN,
    triage::GREEN_WITH_BASE,
    triage::RED,
    triage::RED_WITH_BASE,
];

fn main() -> io::Result<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let mut out = io::stdout();
    if let [first, args @ ..] = &args[..]
        && first == MEASURE
    {
        return measure(args).map(|()| ExitCode::SUCCESS);
    }
    let words = || args.iter().filter(|arg| !arg.starts_with('-'));
    let mut code = ExitCode::SUCCESS;
    writeln!(out, "{:<32}{:>12}{:>12}  Budget", "Case", "Median", "Peak")?;
    for case in CASES
        .iter()
        .filter(|case| words().all(|word| case.name.contains(word)))
    {
        let (time, mib) = run(case)?;
        let is_over = case
            .budget
            .is_some_and(|(most_time, most_mib)| time > most_time || mib > most_mib);
        let budget = case
            .budget
            .map(|(time, mib)| format!("  {time:?}, {mib} MiB"))
            .unwrap_or_default();
        let mark = if is_over { "  OVER" } else { "" };
        writeln!(
            out,
            "{:<32}{:>9} ms{mib:>8} MiB{budget}{mark}",
            case.name,
            time.as_millis()
        )?;
        if is_over {
            code = ExitCode::FAILURE;
        }
    }
    Ok(code)
}

/// The median time and the highest peak, in MiB.
fn run(case: &Case) -> io::Result<(Duration, u64)> {
    let project = tempfile::tempdir()?;
    Command::new("git")
        .args(["init", "-q", "-b", "main"])
        .current_dir(&project)
        .status()?;
    // Git would hash an untracked report for the fingerprint, and its memory would count as ours.
    std::fs::write(project.path().join(".gitignore"), "report.xml")?;
    (case.prepare)(project.path())?;
    let (mut times, mut peak) = (Vec::new(), 0);
    for _ in 0..RUNS {
        let output = Command::new(std::env::current_exe()?)
            .arg(MEASURE)
            .args(case.args)
            .current_dir(&project)
            .output()?;
        let stdout = String::from_utf8_lossy(&output.stdout);
        let figures: Vec<u64> = stdout
            .lines()
            .last()
            .into_iter()
            .flat_map(str::split_whitespace)
            .flat_map(str::parse)
            .collect();
        let ([microseconds, mib], true) = (&figures[..], stdout.contains(case.proof)) else {
            return Err(io::Error::other(format!(
                "{}: no `{}` in\n{stdout}",
                case.name, case.proof
            )));
        };
        times.push(Duration::from_micros(*microseconds));
        peak = peak.max(*mib);
    }
    times.sort();
    Ok((times[RUNS / 2], peak))
}

/// Runs `regress` and prints its figures. The system keeps one peak for all children, so this is a process of its own.
fn measure(args: &[String]) -> io::Result<()> {
    let start = Instant::now();
    Command::new(env!("CARGO_BIN_EXE_regress"))
        .args(args)
        .stdin(Stdio::null())
        .status()?;
    let time = start.elapsed();
    let per_mib = if cfg!(target_os = "macos") {
        1 << 20
    } else {
        1 << 10
    };
    let peak = getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() / per_mib;
    writeln!(io::stdout(), "{} {peak}", time.as_micros())
}
