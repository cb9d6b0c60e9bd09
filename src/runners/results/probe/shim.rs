//! Stands in front of a program on `PATH`, to change how it is started.
//!
//! A shim is a two-line script whose interpreter is `regress` itself. No shell comes in between, because a shell
//! changes the environment: dash drops every variable whose name holds a hyphen.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::{env, fs};

use super::addition::{self, Addition};
use super::{EVENTS_VARIABLE, Probe};
use crate::base::files;
use crate::base::shell::{self, Word};
use crate::runners::profiles;

/// The folder of the shims, in the probe's.
pub const FOLDER: &str = "bin";

/// The script that each shim is a hard link to.
const SCRIPT: &str = ".regress-shims";

/// The first argument of `regress` as a shim's interpreter.
const OPTION: &str = "--as-shim";

/// Holds the id of the process that was handed to a version manager.
const MANAGED_VARIABLE: &str = "REGRESS_MANAGED";

/// Linux before 5.1 cuts off a longer first line.
const LONGEST_FIRST_LINE: usize = 127;

/// What happens in place of some programs. A runner's profile lists it.
#[derive(Debug)]
pub struct Shim {
    pub programs: &'static [&'static str],
    /// Mostly ends in [`ShimCall::exec`]. Gives the exit code.
    pub run: fn(ShimCall) -> io::Result<u8>,
}

/// One start of a program that has a shim.
pub struct ShimCall {
    /// The name that was called.
    pub program: String,
    pub arguments: Vec<OsString>,
    /// Empty for a shim that is not on `PATH`, whose [`Shim::run`] must know better.
    pub real: PathBuf,
    /// The probe's.
    folder: PathBuf,
    /// `None` unsets.
    changes: BTreeMap<String, Option<OsString>>,
}

/// Writes the shims that the runners have asked for.
pub fn write(probe: &Probe) -> io::Result<()> {
    if probe.shimmed.is_empty() {
        return Ok(());
    }
    // The last line is for a caller that found the shim on its own `PATH`, and starts it with another.
    let path = serde_json::to_string(&probe.variable("PATH"))?;
    let script = probe.path(FOLDER).join(SCRIPT);
    let text = format!("{}\n#{path}\n", interpreter(probe)?);
    files::write_program(&script, &text)?;
    for shim in &probe.shimmed {
        fs::hard_link(&script, shim).or_else(|_| files::write_program(shim, &text))?;
    }
    Ok(())
}

/// The lines that hand a script to `regress`. A `#!` line takes only a short path without blanks.
fn interpreter(probe: &Probe) -> io::Result<String> {
    let line = |path: &Path| {
        let path = (path.to_str()).filter(|path| !path.contains(char::is_whitespace))?;
        Some(format!("#!{path} {OPTION}")).filter(|line| line.len() <= LONGEST_FIRST_LINE)
    };
    // It fails once the program has been deleted or replaced.
    let own = env::current_exe()?.canonicalize()?;
    let link = probe.path("regress");
    let linked = || line(&link).filter(|_| symlink(&own, &link).is_ok());
    Ok(line(&own).or_else(linked).unwrap_or_else(|| {
        let own = shell::quote(&own.to_string_lossy());
        format!("#!/bin/sh\nexec {own} {OPTION} \"$0\" \"$@\"")
    }))
}

/// Does a shim's work, if this process was started as one.
pub fn run_as_shim() -> Option<ExitCode> {
    let mut arguments = env::args_os().skip(1);
    arguments.next().filter(|first| first == OPTION)?;
    let script = PathBuf::from(arguments.next()?);
    let ended = ShimCall::new(&script, arguments.collect()).and_then(|launch| {
        let is_own = |shim: &&Shim| shim.programs.contains(&launch.program.as_str());
        match profiles().flat_map(|profile| profile.shims).find(is_own) {
            Some(shim) => (shim.run)(launch),
            None => launch.exec(),
        }
    });
    Some(ExitCode::from(ended.unwrap_or_else(|error| {
        let program = script.file_name().unwrap_or_default().display();
        writeln!(io::stderr(), "{program}: {error}").ok();
        127
    })))
}

impl ShimCall {
    fn new(script: &Path, arguments: Vec<OsString>) -> io::Result<Self> {
        // The command may have made a link of its own to the shim.
        let script = script.canonicalize()?;
        let text = fs::read_to_string(&script)?;
        let last_line = text.lines().next_back().unwrap_or_default();
        let first_path: Option<String> = serde_json::from_str(last_line.trim_start_matches('#'))?;
        let program = script.file_name().unwrap_or_default();
        // pyenv, asdf and mise fall back on the next program on `PATH`, which is this shim again.
        let own_id = OsString::from(process::id().to_string());
        let has_returned = env::var_os(MANAGED_VARIABLE).as_ref() == Some(&own_id);
        let is_managers = |dir: &Path| dir.ends_with("shims");
        let is_on_path = script.with_file_name(SCRIPT).exists();
        let paths = [env::var_os("PATH"), first_path.map(OsString::from)];
        let dir = (paths.iter().flatten().flat_map(env::split_paths))
            .filter(|dir| is_on_path && !(has_returned && is_managers(dir)))
            .find(|dir| is_program(&dir.join(program)) && !is_shim(&dir.join(program)));
        let folder = script
            .ancestors()
            .find(|dir| dir.join(addition::FILE).exists());
        let mut launch = Self {
            program: program.to_string_lossy().into_owned(),
            arguments,
            // An empty entry means the current folder.
            real: dir.as_ref().map_or(Ok(PathBuf::new()), |dir| {
                std::path::absolute(dir.join(program))
            })?,
            folder: folder.unwrap_or(&script).to_owned(),
            changes: BTreeMap::new(),
        };
        if dir.is_some_and(|dir| is_managers(&dir)) {
            launch.set(MANAGED_VARIABLE, own_id);
        } else if has_returned {
            launch.unset(MANAGED_VARIABLE);
        }
        Ok(launch)
    }

    /// A path in the probe's folder.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The folder by which the shims are on `PATH`.
    pub fn shims(&self) -> PathBuf {
        self.path(FOLDER)
    }

    /// Its arguments as text, one for each.
    pub fn words(&self) -> Vec<Word> {
        let word = |argument: &OsString| Word::literal(&argument.to_string_lossy());
        self.arguments.iter().map(word).collect()
    }

    /// Whether results are wanted of a runner that starts here. They are not if a test starts it.
    pub fn is_asked(&self) -> bool {
        self.variable(EVENTS_VARIABLE)
            .is_some_and(|folder| Path::new(&folder) == self.path("events"))
    }

    /// The value that the program would get, unless it is empty or no text.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.changes.get(name).cloned();
        let value = value.unwrap_or_else(|| env::var_os(name))?;
        value.into_string().ok().filter(|value| !value.is_empty())
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        (self.changes).insert(name.to_owned(), Some(value.as_ref().to_owned()));
    }

    pub fn unset(&mut self, name: &str) {
        self.changes.insert(name.to_owned(), None);
    }

    /// Takes out all that the probe has added to the variables, so the runners that the program starts are not asked.
    pub fn leave(&mut self) {
        let listed = files::text_or_empty(&self.path(addition::FILE));
        let additions: Vec<Addition> = serde_json::from_str(&listed).unwrap_or_default();
        for addition in additions.iter().rev() {
            if let Some(value) = self.variable(&addition.name) {
                let left = addition.taken_from(&value).map(OsString::from);
                self.changes.insert(addition.name.clone(), left);
            }
        }
        // An enclosing call of `regress` has no use for them either.
        self.unset(EVENTS_VARIABLE);
    }

    /// The real program with its variables, and no arguments yet.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.real);
        for (name, value) in &self.changes {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }

    /// Becomes the real program. It returns only an error.
    pub fn exec(self) -> io::Result<u8> {
        Err(self.command().args(&self.arguments).exec())
    }
}

fn is_program(path: &Path) -> bool {
    (path.metadata()).is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// Whether `program` is a shim or a link to one, this run's or an enclosing one's.
fn is_shim(program: &Path) -> bool {
    let mut start = Vec::new();
    let read = fs::File::open(program).and_then(|file| file.take(4096).read_to_end(&mut start));
    read.is_ok() && start.starts_with(b"#!") && String::from_utf8_lossy(&start).contains(OPTION)
}
