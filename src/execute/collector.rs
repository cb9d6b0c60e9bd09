//! The asking for one run's per-test results. Whatever goes wrong with it, the run goes ahead.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use crate::base::files::MIB;
use crate::command::ShellCommand;
use crate::model::issue::IssueKind;
use crate::plan::{Job, Measure, Purpose};
use crate::runners::lines::{self, WantedFile};
use crate::runners::{Caches, Probe, ResultGap, Results, trace, uses};

/// Some runners report only in their output, so it is kept on disk up to this size.
const OUTPUT_LIMIT: u64 = 1024 * MIB;

pub struct ResultCollector {
    asked: io::Result<(Probe, File)>,
    command: ShellCommand,
    /// The root of a repo, and the lines in it that are asked about.
    lines: Option<(PathBuf, Arc<Vec<WantedFile>>)>,
    written: u64,
    /// Why the end of the output was not kept.
    lost: Option<ResultGap>,
}

impl ResultCollector {
    pub fn open(job: &Job) -> Self {
        // A replayed result is no evidence of what a test does now.
        let caches = match job.is_plain() && job.suite.allowed.contains(&IssueKind::Cached) {
            true => Caches::Allowed,
            false => Caches::Bypassed,
        };
        let command = job.command().up_to_date();
        let (tree, dir, env) = (command.tree().cloned(), &command.dir, &command.env);
        // A trace is nothing but hooks, and was asked for by name.
        let probe = match job.suite.without_hooks && job.purpose != Purpose::Trace {
            true => Probe::without_hooks(tree, dir, env),
            false => Probe::new(tree, dir, env, caches),
        };
        let asked = probe.and_then(|probe| {
            if job.measure == Measure::Uses {
                uses::ask(&probe)?;
            }
            if job.measure == Measure::Coverage {
                trace::ask(&probe)?;
            }
            if let Some(skipped) = &job.skipped {
                uses::ask_to_skip(&probe, skipped)?;
            }
            if let Some(wanted) = &job.lines {
                lines::ask(&probe, &job.suite.root, wanted)?;
            }
            let output = File::create(probe.output_file())?;
            Ok((
                probe.with_reports(&job.suite.reports, &job.suite.root),
                output,
            ))
        });
        Self {
            asked,
            command,
            lines: (job.lines.clone()).map(|wanted| (job.suite.root.clone(), wanted)),
            written: 0,
            lost: None,
        }
    }

    /// The run's variables, with those that ask.
    pub fn env(&self) -> Option<&BTreeMap<String, String>> {
        self.asked.as_ref().ok().map(|(probe, _)| &probe.env)
    }

    /// What the shell is to read before the command.
    pub fn preamble(&self) -> &str {
        (self.asked.as_ref()).map_or("", |(probe, _)| &probe.preamble)
    }

    /// Whether results are read from files that the suite writes where it sees fit.
    pub fn watches_files(&self) -> bool {
        (self.asked.as_ref()).is_ok_and(|(probe, _)| probe.watches_files())
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let (Ok((_, output)), None) = (&mut self.asked, &self.lost) else {
            return;
        };
        self.written += bytes.len() as u64;
        self.lost = if self.written > OUTPUT_LIMIT {
            Some(ResultGap::OutputTooLarge(OUTPUT_LIMIT / MIB))
        } else {
            output
                .write_all(bytes)
                .err()
                .map(|error| ResultGap::OutputLost(error.to_string()))
        };
    }

    /// `code` is the command's exit code, if it has one.
    pub fn close(self, code: Option<i32>) -> Results {
        let mut results = match self.asked {
            Ok((probe, _)) => {
                let mut results = probe.read(code, || self.command.thorough_tree());
                if let Some((root, wanted)) = &self.lines {
                    results.lines = lines::read(&probe, root, wanted, &results);
                }
                results
            }
            Err(error) => Results::lost(ResultGap::NoFolder(error.to_string())),
        };
        results.gaps.extend(self.lost);
        results
    }
}
