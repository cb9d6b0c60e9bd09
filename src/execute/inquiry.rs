//! The asking for one run's per-test results. Whatever goes wrong with it, the run goes ahead.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};

use crate::base::files::MIB;
use crate::model::issue::IssueKind;
use crate::plan::{Purpose, Run};
use crate::runners::{Caches, Probe, ResultGap, Results};

/// Some runners report only in their output, so it is kept on disk up to this size.
const OUTPUT_LIMIT: u64 = 1024 * MIB;

pub struct Inquiry {
    asked: io::Result<(Probe, File)>,
    written: u64,
    /// Why the end of the output was not kept.
    lost: Option<ResultGap>,
}

impl Inquiry {
    pub fn open(run: &Run) -> Self {
        // A replayed result is no evidence of what a test does now.
        let caches = match run.purpose {
            Purpose::Gate if run.allowed.contains(&IssueKind::Cached) => Caches::Allowed,
            _ => Caches::Bypassed,
        };
        // A trace is nothing but hooks, and was asked for by name.
        let probe = match run.reading.without_hooks && run.purpose != Purpose::Trace {
            true => Probe::without_hooks(&run.command, &run.cwd, &run.env),
            false => Probe::new(&run.command, &run.cwd, &run.env, caches),
        };
        let asked = probe.and_then(|probe| {
            let probe = match run.purpose {
                Purpose::Trace => probe.with_trace()?,
                _ => probe,
            };
            let output = File::create(probe.output_file())?;
            Ok((probe.with_reports(&run.reading.reports, &run.root), output))
        });
        Self {
            asked,
            written: 0,
            lost: None,
        }
    }

    /// The run's variables, with those that ask.
    pub fn env(&self) -> Option<&BTreeMap<String, String>> {
        self.asked.as_ref().ok().map(|(probe, _)| &probe.env)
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
            Ok((probe, _)) => probe.read(code),
            Err(error) => Results {
                gaps: vec![ResultGap::NoFolder(error.to_string())],
                ..Results::default()
            },
        };
        results.gaps.extend(self.lost);
        results
    }
}
