//! Commands that take turns, so that a change in the machine's load falls on all of them, and the goals among them.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, iter};

use crate::measure::{self, Sample};

pub struct Race {
    pub title: &'static str,
    pub rounds: usize,
    /// Fills an empty folder.
    pub prepare: fn(&Path) -> io::Result<Vec<Contender>>,
}

pub struct Contender {
    name: &'static str,
    dir: PathBuf,
    words: Vec<String>,
    /// Text in its output that shows that the work was done.
    proof: &'static str,
    exit_code: u64,
    /// A peer, which is measured where it is installed.
    is_optional: bool,
    goals: Vec<Goal>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// At most so many times as long as the named contender.
    Times(f64, &'static str),
    /// The same ratio, only shown.
    Beside(&'static str),
    Time(Duration),
    Mebibytes(u64),
}

struct Figures {
    median: Duration,
    peak_kib: u64,
}

impl Contender {
    pub fn new(name: &'static str, dir: &Path, words: &[&str]) -> Self {
        Self {
            name,
            dir: dir.to_owned(),
            words: words.iter().map(ToString::to_string).collect(),
            proof: "",
            exit_code: 0,
            is_optional: false,
            goals: Vec::new(),
        }
    }

    pub fn regress(name: &'static str, dir: &Path, args: &[&str], proof: &'static str) -> Self {
        let words = [&[env!("CARGO_BIN_EXE_regress")], args].concat();
        Self::new(name, dir, &words).printing(proof)
    }

    pub fn printing(self, proof: &'static str) -> Self {
        Self { proof, ..self }
    }

    pub fn failing(self) -> Self {
        let exit_code = 1;
        Self { exit_code, ..self }
    }

    pub fn optional(mut self) -> Self {
        self.is_optional = true;
        self
    }

    pub fn goal(mut self, goal: Goal) -> Self {
        self.goals.push(goal);
        self
    }

    /// Names the program by its path, as `regress` is, so that nobody pays for a search. False if it is not there.
    fn locate(&mut self) -> bool {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = iter::once(self.dir.clone()).chain(env::split_paths(&path));
        let mut files = folders.map(|folder| folder.join(&self.words[0]));
        let found = files.find(|file| file.is_file());
        found
            .map(|file| self.words[0] = file.display().to_string())
            .is_some()
    }

    /// Also warms the caches.
    fn prove(&self) -> io::Result<()> {
        let output = Command::new(&self.words[0])
            .args(&self.words[1..])
            .current_dir(&self.dir)
            .stdin(Stdio::null())
            .output()?;
        let printed = [output.stdout, output.stderr].concat();
        let printed = String::from_utf8_lossy(&printed);
        if printed.contains(self.proof) {
            return Ok(());
        }
        Err(self.fault(&format!("no `{}` in\n{printed:.2000}", self.proof)))
    }

    fn sample(&self) -> io::Result<Sample> {
        let sample = measure::sample(&self.words, &self.dir)?;
        if sample.exit_code != self.exit_code {
            return Err(self.fault(&format!("exited with {}", sample.exit_code)));
        }
        Ok(sample)
    }

    fn fault(&self, what: &str) -> io::Error {
        io::Error::other(format!("{}: {what}", self.name))
    }
}

impl Race {
    /// Prints the figures, and returns the number of goals that were missed.
    pub fn run(&self, out: &mut impl Write) -> io::Result<usize> {
        writeln!(out, "{} (median of {})", self.title, self.rounds)?;
        let folder = tempfile::tempdir()?;
        let mut field = Vec::new();
        for mut contender in (self.prepare)(&folder.path().canonicalize()?)? {
            match contender.locate() {
                true => field.push(contender),
                false if contender.is_optional => {
                    writeln!(out, "  {:<38}not on PATH", contender.name)?;
                }
                false => return Err(contender.fault("not on PATH")),
            }
        }
        let figures = self.measure(&field)?;
        let median_of = |name| {
            let at = field.iter().position(|other| other.name == name);
            figures[at.expect("a goal names a contender")].median
        };
        let mut missed = 0;
        for (contender, own) in field.iter().zip(&figures) {
            let (ms, mib) = (own.median.as_secs_f64() * 1e3, own.peak_kib as f64 / 1024.0);
            write!(out, "  {:<38}{ms:>9.2} ms{mib:>8.1} MiB", contender.name)?;
            for goal in &contender.goals {
                let (text, is_met) = goal.judge(own, median_of);
                write!(out, "   {text}{}", if is_met { "" } else { " MISSED" })?;
                missed += usize::from(!is_met);
            }
            writeln!(out)?;
        }
        writeln!(out).map(|()| missed)
    }

    fn measure(&self, field: &[Contender]) -> io::Result<Vec<Figures>> {
        field.iter().try_for_each(Contender::prove)?;
        let mut samples: Vec<_> = field.iter().map(|_| Vec::new()).collect();
        for _ in 0..self.rounds {
            for (contender, samples) in field.iter().zip(&mut samples) {
                samples.push(contender.sample()?);
            }
        }
        Ok(samples.into_iter().map(Figures::of).collect())
    }
}

impl Figures {
    fn of(mut samples: Vec<Sample>) -> Self {
        samples.sort_by_key(|sample| sample.time);
        Self {
            median: samples[samples.len() / 2].time,
            peak_kib: samples.iter().map(|it| it.peak_kib).max().unwrap_or(0),
        }
    }
}

impl Goal {
    /// How to show it, and whether it is met.
    fn judge(self, own: &Figures, median_of: impl Fn(&'static str) -> Duration) -> (String, bool) {
        let ratio = |other| own.median.div_duration_f64(median_of(other));
        match self {
            Self::Times(most, other) => (
                format!("{:.2} × {other} (goal {most})", ratio(other)),
                ratio(other) <= most,
            ),
            Self::Beside(other) => (format!("{:.2} × {other}", ratio(other)), true),
            Self::Time(most) => (format!("(goal {most:?})"), own.median <= most),
            Self::Mebibytes(most) => (format!("(goal {most} MiB)"), own.peak_kib <= most * 1024),
        }
    }
}
