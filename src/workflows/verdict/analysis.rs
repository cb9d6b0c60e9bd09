//! What happened inside the runs: counts, clusters of failures, and findings.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use serde::{Deserialize, Serialize};

use super::baseline::Baseline;
use super::failure::Failure;
use super::metrics::Metrics;
use super::{Block, Frame, Gate, Report, Risk, Verdict, explain_ending, findings};
use crate::base::text;
use crate::execute::RunRecord;
use crate::model::issue::{Issue, IssueKind, Severity};
use crate::plan::{NotRun, Unmapped};
use crate::source::Revision;

/// The share of executed tests that must pass for `passed_with_issues`, in percent.
const TOLERABLE_PASS_RATE: usize = 95;

/// What the runs are held against.
#[derive(Default)]
pub struct Expectations<'a> {
    pub baseline: Option<&'a Baseline>,
    /// The call is a shard, so a test of the baseline that it lacks may be another shard's.
    pub is_shard: bool,
}

#[derive(Debug, Default)]
pub struct Analysis {
    /// One for each block of the report.
    pub runs: Vec<RunAnalysis>,
    /// Signs that a green run is not real, the gravest first.
    pub findings: Vec<Issue>,
    /// The kinds among them that `--allow` or `allow` made warnings.
    pub allowed: BTreeSet<IssueKind>,
    /// Empty where no output needs them.
    pub repos: Vec<Revision>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct RunAnalysis {
    pub repo: String,
    /// `None` where no results could be read.
    pub metrics: Option<Metrics>,
    /// The counts leave out tests that did not finish or could not be read.
    pub partial: bool,
    /// Variables of `--require-env` that it lacked, for which it counts as not run.
    pub missing_env: Vec<String>,
    pub failures: Vec<Failure>,
    /// Why the block failed, where no failed test explains it.
    pub unexplained: Option<Issue>,
    /// For a failed block that was triaged.
    pub explanation: Option<Explanation>,
}

/// Why a run's counts cannot be taken at face value.
pub enum Caveat {
    /// The variables, as a list.
    Unset(String),
    Unknown,
    Partial,
}

impl RunAnalysis {
    pub fn caveat(&self) -> Option<Caveat> {
        if !self.missing_env.is_empty() {
            Some(Caveat::Unset(self.missing_env.join(", ")))
        } else if self.metrics.is_none() {
            Some(Caveat::Unknown)
        } else {
            self.partial.then_some(Caveat::Partial)
        }
    }
}

/// Whether a failed block's excused failures are all that is wrong with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Explanation {
    Full,
    Lacking(String),
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full => f.write_str(
                "Fully explained: every failure is shown to be old, and none hides another.",
            ),
            Self::Lacking(reason) => {
                write!(f, "Not fully explained: {}.", reason.trim_end_matches('.'))
            }
        }
    }
}

/// Failures with one cause.
pub struct Cluster<'a> {
    pub repo: &'a str,
    pub first: &'a Failure,
    pub others: Vec<&'a Failure>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Passed,
    PassedWithIssues,
    Failed,
}

impl fmt::Display for Health {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Analysis {
    pub fn new(report: &Report, expectations: &Expectations) -> Self {
        let mut analysis = Self::default();
        for block in &report.blocks {
            analysis.runs.push(match block {
                Block::Ran(record) => {
                    let own = RunAnalysis::new(record, &report.policy.required_env);
                    analysis.findings.extend(findings::of(record, &own));
                    own
                }
                Block::Undiscoverable { repo, .. } => {
                    let issue =
                        Issue::new(IssueKind::Failure, repo, "No test command could be found.");
                    let suggestion = "Set `command` in its regress.toml.".to_owned();
                    RunAnalysis {
                        repo: repo.clone(),
                        unexplained: Some(Issue {
                            suggestion,
                            ..issue
                        }),
                        ..RunAnalysis::default()
                    }
                }
            });
        }
        analysis.findings.extend(
            expectations
                .baseline
                .iter()
                .filter(|_| !expectations.is_shard)
                .flat_map(|baseline| findings::removed_tests(baseline, report)),
        );
        analysis
    }

    /// Adds what the base's whole suites show, and for each repo in `gaps` why they show nothing.
    pub fn hold_against(&mut self, base: &Baseline, gaps: &[(String, String)], report: &Report) {
        let removed = findings::removed_tests(base, report);
        self.findings.extend(
            removed
                .into_iter()
                .filter(|finding| finding.kind == IssueKind::TestsRemoved),
        );
        self.findings
            .extend(gaps.iter().map(|(repo, reason)| Issue {
                suggestion: "Without the base's results, removed tests cannot be found.".to_owned(),
                ..Issue::new(IssueKind::ResultsUnavailable, repo, reason)
            }));
    }

    /// Completes both once all is known: each entry that `report` leaves out gets its finding, what is allowed
    /// becomes a warning, and each finding that is still critical gets its entry.
    pub fn conclude(&mut self, report: &mut Report) {
        let not_run = report.not_run.iter().filter_map(NotRun::finding);
        let unmapped = report.unmapped.iter().filter_map(Unmapped::finding);
        let mut findings: Vec<Issue> = Vec::new();
        for mut finding in self.findings.drain(..).chain(not_run).chain(unmapped) {
            if report.policy.allows(finding.kind, &finding.repo) {
                finding.severity = finding.severity.max(Severity::Warning);
                self.allowed.insert(finding.kind);
            }
            if !findings.contains(&finding) {
                findings.push(finding);
            }
        }
        findings.sort_by_key(|finding| finding.severity);
        report
            .not_run
            .extend(findings.iter().filter_map(NotRun::of_finding));
        self.findings = findings;
        self.number_clusters();
    }

    /// The critical findings that leave it open what the tests would have shown. A failed test has shown that.
    pub fn doubts(&self) -> impl Iterator<Item = &Issue> {
        self.findings.iter().filter(|finding| {
            finding.severity == Severity::Critical
                && finding.kind != IssueKind::FailuresWithExitZero
        })
    }

    /// The highest risk gets the lowest number.
    fn number_clusters(&mut self) {
        self.runs
            .iter_mut()
            .for_each(|run| run.failures.sort_by_key(Failure::risk));
        let mut failures: Vec<(&String, &mut Failure)> = Vec::new();
        for RunAnalysis {
            repo,
            failures: own,
            ..
        } in &mut self.runs
        {
            failures.extend(own.iter_mut().map(|failure| (&*repo, failure)));
        }
        failures.sort_by_key(|(_, failure)| failure.risk());
        let mut numbers = HashMap::new();
        for (repo, failure) in failures {
            let next = numbers.len() + 1;
            // An old failure and a new one are two things, whatever they look like.
            failure.cluster = *numbers
                .entry((
                    repo,
                    failure.cause(),
                    failure.verdict(),
                    failure.is_excused(),
                ))
                .or_insert(next);
        }
    }

    /// In the order of their numbers.
    pub fn clusters(&self) -> Vec<Cluster<'_>> {
        let mut failures: Vec<(&str, &Failure)> = self
            .runs
            .iter()
            .flat_map(|run| run.failures.iter().map(|failure| (&*run.repo, failure)))
            .collect();
        failures.sort_by_key(|(_, failure)| (failure.cluster, failure.risk()));
        let cluster = |alike: &[(_, _)]| {
            let (&(repo, first), others) = alike.split_first()?;
            Some(Cluster {
                repo,
                first,
                others: others.iter().map(|(_, failure)| *failure).collect(),
            })
        };
        failures
            .chunk_by(|(_, a), (_, b)| a.cluster == b.cluster)
            .filter_map(cluster)
            .collect()
    }

    /// The failures, a cluster each, and then the findings.
    pub fn issues(&self) -> Vec<Issue> {
        // Under triage, a failure that stands for the whole run says the same.
        let has_stand_in =
            |run: &&RunAnalysis| run.failures.iter().any(|failure| failure.is_whole_run);
        let unexplained = self
            .runs
            .iter()
            .filter(|run| !has_stand_in(run))
            .filter_map(|run| run.unexplained.clone());
        self.clusters()
            .iter()
            .map(Cluster::issue)
            .chain(unexplained)
            .chain(self.findings.iter().cloned())
            .collect()
    }

    /// `None` when nothing ran. It never overrides the gate.
    pub fn health(&self) -> Option<Health> {
        let metrics = || self.runs.iter().filter_map(|run| run.metrics);
        let (passing, executed): (usize, usize) = (
            metrics().map(|counts| counts.passing).sum(),
            metrics().map(|counts| counts.executed()).sum(),
        );
        let is_grave = self
            .issues()
            .iter()
            .any(|issue| issue.severity == Severity::Critical)
            || self
                .runs
                .iter()
                .flat_map(|run| &run.failures)
                .any(|failure| {
                    failure.risk() == Risk::High || failure.verdict() == Some(Verdict::Regression)
                });
        (!self.runs.is_empty()).then_some(
            if is_grave || passing * 100 < executed * TOLERABLE_PASS_RATE {
                Health::Failed
            } else if passing < executed {
                Health::PassedWithIssues
            } else {
                Health::Passed
            },
        )
    }
}

impl RunAnalysis {
    fn new(record: &RunRecord, required_env: &[String]) -> Self {
        let (job, results) = (&record.job, record.results());
        let failures = Failure::all(record);
        let ending = explain_ending(record);
        let unexplained = (record.gate() == Gate::Fail
            && (failures.is_empty() || !record.end.is_exit()))
        .then(|| {
            let how = ending.unwrap_or_else(|| "no failed test explains it".to_owned());
            let issue = Issue::new(
                IssueKind::Failure,
                &job.suite.repo,
                format!(
                    "The {} failed: {}.",
                    if record.exited_zero() {
                        "run"
                    } else {
                        "command"
                    },
                    how.trim_end_matches('.')
                ),
            );
            Issue {
                fixable: crate::execute::lacks_program(record),
                ..issue
            }
        });
        let metrics = Metrics::of(results);
        Self {
            repo: job.suite.repo.clone(),
            metrics,
            partial: metrics.is_some()
                && (results.is_partial() || results.are_cut_short() || !record.end.is_exit()),
            missing_env: required_env
                .iter()
                .filter(|name| !job.has_variable(name))
                .cloned()
                .collect(),
            failures,
            unexplained,
            explanation: None,
        }
    }

    /// For each test of `block` its failure, and then the failures that later stages of the command brought to light.
    pub fn pair(&self, block: &Block) -> (Vec<Option<&Failure>>, Vec<&Failure>) {
        let mut open: Vec<&Failure> = self.failures.iter().collect();
        let places: HashMap<_, usize> = (open.iter().enumerate().rev())
            .filter_map(|(at, failure)| Some((failure.id.as_ref()?, at)))
            .collect();
        let ids = block.record().into_iter().flat_map(RunRecord::test_ids);
        let paired: Vec<Option<usize>> = (ids.zip(block.results().tests()))
            .map(|(id, test)| places.get(&id).copied().filter(|_| test.has_failed()))
            .collect();
        let of_tests = paired.iter().map(|at| Some(open[(*at)?])).collect();
        let taken: BTreeSet<usize> = paired.into_iter().flatten().collect();
        let mut places = 0..;
        open.retain(|_| places.next().is_some_and(|at| !taken.contains(&at)));
        (of_tests, open)
    }
}

impl Cluster<'_> {
    pub fn size(&self) -> usize {
        1 + self.others.len()
    }

    pub fn issue(&self) -> Issue {
        let failure = self.first;
        let others = if self.others.is_empty() {
            String::new()
        } else {
            format!(" (and {})", text::count(self.others.len(), "more test"))
        };
        Issue {
            severity: if failure.outside_tests {
                Severity::Critical
            } else {
                Severity::Warning
            },
            location: failure
                .frames
                .first()
                .map(Frame::position)
                .or_else(|| failure.location()),
            fixable: failure.is_fixable(),
            suggestion: format!("Rerun it with: {}", failure.rerun),
            ..Issue::new(
                IssueKind::Failure,
                self.repo,
                format!("{}{others}: {}", failure.name, failure.headline()),
            )
        }
    }
}
