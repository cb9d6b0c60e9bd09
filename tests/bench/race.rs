//! Commands that take turns, so that a change in the machine's load falls on all of them, and the goals among them.

use std::io::{
    Write, {self},
};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, iter, thread};

use crate::measure::{
    Sample, {self},
};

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
    goals: Vec<Goal>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// At most so many times as long as the named contender.
    Times(f64, &'static str),
    /// The same ratio, only shown.
    Beside(&'static str),
    /// At most so many times the CPU time of the named contender.
    CpuTimes(f64, &'static str),
    /// At most so much longer than the named contender.
    Longer(Duration, &'static str),
    Time(Duration),
    Mebibytes(u64),
}

struct Figures {
    median: Duration,
    /// In the order of the rounds.
    cpu: Vec<Duration>,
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

    pub fn goal(mut self, goal: Goal) -> Self {
        self.goals.push(goal);
        self
    }

    /// Names the program by its path, as `regress` is, so that nobody pays for a search.
    fn locate(&mut self) -> io::Result<()> {
        let path = env::var_os("PATH").unwrap_or_default();
        let folders = iter::once(self.dir.clone()).chain(env::split_paths(&path));
        let mut files = folders.map(|folder| folder.join(&self.words[0]));
        let found = files.find(|file| file.is_file());
        self.words[0] = (found.ok_or_else(|| self.fault("not on PATH"))?.display()).to_string();
        Ok(())
    }

    /// Also warms the caches.
    fn prove(&self) -> io::Result<()> {
        let output = measure::apart(&mut Command::new(&self.words[0]))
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
        let mut field = (self.prepare)(&folder.path().canonicalize()?)?;
        field.iter_mut().try_for_each(Contender::locate)?;
        let figures = self.measure(&field)?;
        let figures_of = |name| {
            let at = field.iter().position(|other| other.name == name);
            &figures[at.expect("a goal names a contender")]
        };
        let mut missed = 0;
        for (contender, own) in field.iter().zip(&figures) {
            let (ms, mib) = (own.median.as_secs_f64() * 1e3, own.peak_kib as f64 / 1024.0);
            let cpu = median(own.cpu.iter().map(Duration::as_secs_f64)) * 1e3;
            write!(
                out,
                "  {:<32}{ms:>9.2} ms{cpu:>9.1} ms of CPU{mib:>8.1} MiB",
                contender.name
            )?;
            for goal in &contender.goals {
                let (text, is_met) = goal.judge(own, figures_of);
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
        let mut order = Vec::from_iter(0..field.len());
        let goals = || field.iter().flat_map(|contender| &contender.goals);
        let compares_cpu = goals().any(|goal| matches!(goal, Goal::CpuTimes(..)));
        for _ in 0..self.rounds {
            let contenders = order.iter().map(|&at| &field[at]);
            let round: Vec<Sample> = match compares_cpu {
                true => sample_together(contenders)?,
                false => contenders
                    .map(Contender::sample)
                    .collect::<io::Result<_>>()?,
            };
            for (&at, sample) in order.iter().zip(round) {
                samples[at].push(sample);
            }
            order.reverse();
        }
        Ok(samples.into_iter().map(Figures::of).collect())
    }
}

/// The speed of a shared machine drifts by a tenth within seconds. Commands that share one core at one time feel it alike.
fn sample_together<'a>(field: impl Iterator<Item = &'a Contender>) -> io::Result<Vec<Sample>> {
    thread::scope(|scope| {
        let start = |contender: &'a Contender| {
            scope.spawn(|| measure::keep_to_one_core().and_then(|()| contender.sample()))
        };
        let started = Vec::from_iter(field.map(start));
        (started.into_iter())
            .map(|thread| thread.join().expect("measuring does not panic"))
            .collect()
    })
}

impl Figures {
    fn of(samples: Vec<Sample>) -> Self {
        Self {
            median: Duration::from_secs_f64(median(samples.iter().map(|it| it.time.as_secs_f64()))),
            cpu: samples.iter().map(|it| it.cpu).collect(),
            peak_kib: samples.iter().map(|it| it.peak_kib).max().unwrap_or(0),
        }
    }
}

impl Goal {
    /// How to show it, and whether it is met.
    fn judge<'a>(
        self,
        own: &Figures,
        figures_of: impl Fn(&'static str) -> &'a Figures,
    ) -> (String, bool) {
        let ratio = |other| own.median.div_duration_f64(figures_of(other).median);
        match self {
            Self::Times(most, other) => (
                format!("{:.2} × {other} (goal {most})", ratio(other)),
                ratio(other) <= most,
            ),
            Self::Beside(other) => (format!("{:.2} × {other}", ratio(other)), true),
            Self::CpuTimes(most, other) => {
                let rounds = own.cpu.iter().zip(&figures_of(other).cpu);
                let ratio = median(rounds.map(|(own, other)| own.div_duration_f64(*other)));
                (
                    format!("{ratio:.3} × the CPU time of {other} (goal {most})"),
                    ratio <= most,
                )
            }
            Self::Longer(most, other) => {
                let more = own.median.saturating_sub(figures_of(other).median);
                (
                    format!("{more:.1?} more than {other} (goal {most:?})"),
                    more <= most,
                )
            }
            Self::Time(most) => (format!("(goal {most:?})"), own.median <= most),
            Self::Mebibytes(most) => (format!("(goal {most} MiB)"), own.peak_kib <= most * 1024),
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
