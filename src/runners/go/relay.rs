//! Stands between a command and `go test`: asks go for JSON, keeps it, and prints what go would have printed.
//!
//! `GOFLAGS=-json` is no way to ask. It replaces saved flags, changes other go commands, and leaves no readable output.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Stdio};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::narrow::top_level;
use super::options::{self, spellings};
use super::results::{Action, Decoder, TestEvent, is_framing};
use super::trace::PackageTrace;
use super::{Go, source, verbose};
use crate::base::shell::Word;
use crate::base::words::lists;
use crate::runners::arguments::Arguments;
use crate::runners::lines::go::CoverProfile;
use crate::runners::{Caches, Probe, Shim, ShimCall};

pub const FOLDER: &str = "go";

/// A file beside that folder, which is there if no result may come from go's cache.
const UNCACHED: &str = "go-uncached";

/// The first line of a record: how go was started.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GoStart {
    pub dir: PathBuf,
    /// It was told to stop at a failure.
    pub stops: bool,
    pub is_short: bool,
    pub tags: String,
    /// The patterns of `-run` and `-skip`.
    pub run: Option<String>,
    pub skip: Option<String>,
}

pub const SHIM: Shim = Shim {
    programs: &["go"],
    run,
};

pub fn install(probe: &mut Probe) -> io::Result<()> {
    let is_go_project =
        probe.calls_of(&Go).next().is_some() || source::above(&probe.cwd, "go.mod").is_some();
    // For a `go` that is named by path. Its test cache heeds this variable, its build cache does not, and programs
    // ignore a setting that they do not know. `GOFLAGS=-count=1` would break `go build $(GOFLAGS)` in a Makefile.
    if probe.caches == Caches::Bypassed && is_go_project {
        probe.prepend("GODEBUG", &format!("regressrun={}", now()), ",");
    }
    if !probe.shim("go") {
        return Ok(());
    }
    if probe.caches == Caches::Bypassed {
        probe.write(UNCACHED, "")?;
    }
    std::fs::create_dir(probe.path(FOLDER))
}

fn now() -> u128 {
    SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_micros()
}

fn run(mut launch: ShimCall) -> io::Result<u8> {
    let is_test = match launch.arguments.as_slice() {
        [option, _, subcommand, ..] if option == "-C" => subcommand == "test",
        [subcommand, ..] => subcommand == "test",
        [] => false,
    };
    if !is_test || !launch.is_asked() {
        return launch.exec();
    }
    launch.leave();
    let mut arguments = std::mem::take(&mut launch.arguments);
    let records = &launch.path(FOLDER);
    let go = || launch.command();
    let saved = go()
        .args(["env", "GOFLAGS"])
        .stderr(Stdio::null())
        .output()?;
    let mut flags = Word::literals(String::from_utf8_lossy(&saved.stdout).split_whitespace());
    let own = arguments.iter().take_while(|word| *word != "-args");
    flags.extend(own.map(|word| Word::literal(&word.to_string_lossy())));
    let flags = Arguments::parse(&flags, spellings!("tags" "run" "skip"));
    let has = |names| flags.has(names);
    let value = |names| flags.value(names).map(str::to_owned);
    // `-C` must stay the first option.
    let (moved_to, first) = leading_folder(&arguments);
    let dir = env::current_dir()?.join(moved_to);
    let start = GoStart {
        dir: dir.canonicalize().unwrap_or(dir.clone()),
        stops: has(options::FAILFAST),
        is_short: has(spellings!("short")),
        tags: value(options::TAGS).unwrap_or_default(),
        run: value(options::RUN),
        skip: value(options::SKIP),
    };
    let record = (!has(spellings!("c" "n" "h" "help" "list" "fuzz")))
        .then(|| open_record(records, &start).ok())
        .flatten();
    let status = match record {
        None => go().args(arguments).status()?,
        Some((path, record)) => {
            let measure = PackageTrace::begin(&launch, records, &dir, &mut arguments, first);
            let has_own_cover =
                has(spellings!("cover" "covermode" "coverpkg" "coverprofile" "overlay"));
            let cover = CoverProfile::begin(&launch, &start.dir, has_own_cover);
            arguments.splice(first..first, cover.iter().flat_map(|it| it.options.clone()));
            if !has(spellings!("json")) {
                arguments.insert(first, "-json".into());
            }
            if records.with_file_name(UNCACHED).exists() && !has(options::COUNT) {
                arguments.insert(first, "-count=1".into());
            }
            if !has(spellings!("json" "v" "overlay")) && measure.is_none() {
                let scratch = launch.path(&format!("go-overlay.{}", std::process::id()));
                arguments.splice(first..first, verbose::overlay(&start.dir, &scratch));
            }
            let mut child = go().args(arguments).stdout(Stdio::piped()).spawn()?;
            let printer = (!has(spellings!("json"))).then(|| Printer {
                is_verbose: has(spellings!("v" "bench")),
                held: BTreeMap::new(),
            });
            let output = child.stdout.take();
            let has_reported = output.is_some_and(|output| pass_on(output, record, printer));
            let status = child.wait()?;
            // Without its record, the run counts as not traced.
            measure.map(PackageTrace::end);
            cover.into_iter().for_each(CoverProfile::end);
            // A `go` that ignores `-json` leaves its results unknown, which is not the same as empty.
            if status.success() && !has_reported {
                std::fs::remove_file(path).ok();
            }
            status
        }
    };
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}

/// The folder that `-C` names before or after `test`, and the index at which other options may stand.
fn leading_folder(arguments: &[OsString]) -> (OsString, usize) {
    let is_option = |name: &str| lists(spellings!("C"), name);
    let found = (arguments.iter().take(2).enumerate()).find_map(|(at, word)| {
        match word.to_str()?.split_once('=') {
            Some((name, folder)) => is_option(name).then(|| (folder.into(), 2)),
            None => is_option(word.to_str()?).then_some((arguments.get(at + 1)?.clone(), 3)),
        }
    });
    let (folder, first) = found.unwrap_or((OsString::new(), 1));
    (folder, first.min(arguments.len()))
}

/// Without a `printer`, the command has asked for JSON itself. Returns whether there was any event.
fn pass_on(output: ChildStdout, mut record: File, mut printer: Option<Printer>) -> bool {
    let mut has_reported = false;
    let mut decoder = Decoder::default();
    for mut line in BufReader::new(output).split(b'\n').map_while(Result::ok) {
        line.push(b'\n');
        // Neither a full disk nor a closed pipe may change how go ends.
        record.write_all(&line).ok();
        let event = decoder.event(&line);
        has_reported |= event.is_some();
        match printer.as_mut().zip(event) {
            Some((_, event)) if event.action == Action::BuildOutput => {
                io::stderr().write_all(event.output.as_bytes())
            }
            Some((printer, event)) => io::stdout().write_all(printer.text(event).as_bytes()),
            None => io::stdout().write_all(&line),
        }
        .ok();
    }
    has_reported
}

fn open_record(records: &Path, start: &GoStart) -> io::Result<(PathBuf, File)> {
    let path = records.join(format!("{:020}.{}", now(), std::process::id()));
    let mut record = File::create_new(&path)?;
    writeln!(record, "{}", serde_json::to_string(start)?)?;
    Ok((path, record))
}

/// Without `-v`, go shows only the output of tests that fail.
struct Printer {
    is_verbose: bool,
    /// The output of each test that has not passed, by package, in the order of their start.
    held: BTreeMap<String, Vec<(String, String)>>,
}

impl Printer {
    fn text(&mut self, event: TestEvent) -> String {
        if self.is_verbose {
            return event.output;
        }
        let held = self.held.entry(event.package).or_default();
        let Some(test) = event.test else {
            let ends_package = event.output.starts_with("FAIL")
                || matches!(event.action, Action::Pass | Action::Fail);
            let unfinished: String = held
                .extract_if(.., |_| ends_package)
                .map(|(_, text)| text)
                .collect();
            let shown = Some(&*event.output).filter(|line| *line != "PASS\n");
            return unfinished + shown.unwrap_or_default();
        };
        let at = held.iter().rposition(|(name, _)| *name == test);
        match (event.action, at) {
            (Action::Run, _) => held.push((test, String::new())),
            (Action::Output, Some(at)) => {
                let (line, indent) = (&event.output, "    ".repeat(test.matches('/').count()));
                if line.trim_start().starts_with("--- FAIL: ") {
                    held[at]
                        .1
                        .insert_str(0, &format!("{indent}{}", line.trim_start()));
                } else if !is_framing(line) {
                    held[at].1.extend([
                        if line.starts_with(' ') { &indent } else { "" },
                        line.as_str(),
                    ]);
                }
            }
            (Action::Output, None) if !is_framing(&event.output) => return event.output,
            (Action::Pass | Action::Skip, Some(at)) => drop(held.remove(at)),
            (Action::Fail, _) => {
                return held
                    .extract_if(.., |(name, _)| top_level(name) == test)
                    .map(|(_, text)| text)
                    .collect();
            }
            _ => {}
        }
        String::new()
    }
}
