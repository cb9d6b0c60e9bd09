//! A result as the files for readers tell it, so that they all tell the same.

use super::tail::{self, TailStyle, Tails};
use crate::base::text;
use crate::source::Revision;
use crate::workflows::verdict::{
    Block, BlockGroup, Body, CallOutcome, CallResult, Caveat, Cluster, EXCUSE, Exit, Failure,
    Health, LayerCounts, Objection, Proof, RunbookEntry, Untested, Verdict, Verification,
};

use crate::model::issue::Issue;

use crate::execute::Gate;
use crate::plan::Job;

pub struct Digest<'a> {
    pub standing: Standing,
    /// What the standing rests on: a sentence, then any hints.
    pub explanation: String,
    /// `None` unless the call came to a gate result.
    pub status: Option<Health>,
    /// The gate is green or excused, and yet the exit code is 4.
    pub is_refused: bool,
    pub runs: Vec<RunDigest<'a>>,
    pub layer_counts: Option<LayerCounts>,
    pub clusters: Vec<Cluster<'a>>,
    pub findings: &'a [Issue],
    /// What was not run or is unmapped, each with its reason.
    pub left_out: Vec<String>,
    pub warnings: Vec<&'a str>,
    pub runbook: Vec<RunbookEntry>,
    pub proofs: &'a [Proof],
    /// Only from `verify`, as are the `revisions`.
    pub verification: Option<&'a Verification>,
    pub revisions: &'a [Revision],
}

/// The verdict in a word. Only `Passed` may look green.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    InDoubt,
    Failed,
    /// Failed, but let through by the policy.
    Excused,
    NothingRan,
    Stopped,
    Interrupted,
}

pub struct RunDigest<'a> {
    pub block: &'a Block,

    /// What follows its block, if it failed.
    pub tail: String,
}

impl<'a> Digest<'a> {
    pub fn new(result: &'a CallResult, tail_style: TailStyle) -> Self {
        let mut digest = Self {
            standing: Standing::NothingRan,
            explanation: String::new(),
            status: None,
            is_refused: false,
            runs: Vec::new(),
            layer_counts: None,
            clusters: Vec::new(),
            findings: &[],
            left_out: Vec::new(),
            warnings: result.warnings(),
            runbook: Vec::new(),
            proofs: result.proofs().unwrap_or_default(),
            verification: result.verification(),
            revisions: &[],
        };
        if let Some(report) = result.report() {
            let mut tails = Tails::new(tail_style, report.blocks.len());
            let run = |block| RunDigest {
                block,
                tail: tail::joined(&tails.after(BlockGroup::alone(block))),
            };
            digest.runs = report.blocks.iter().map(run).collect();
            digest.status = result.overall().and(report.health());
            digest.clusters = Cluster::all(&report.blocks);
            digest.findings = &report.findings;
            digest.layer_counts = LayerCounts::of(report);
            digest.runbook = report.runbook();
            digest.revisions = digest.verification.map_or(&[], |_| &report.repos);
            let not_run = report.not_run.iter().map(ToString::to_string);
            let unmapped = report.unmapped.iter().map(ToString::to_string);
            digest.left_out = not_run.chain(unmapped).collect();
        }
        let (standing, explanation) = digest.standing_of(result);
        let is_excused_in_vain = standing == Standing::Failed && result.is_excused();
        let is_refused = standing == Standing::InDoubt || is_excused_in_vain;
        Self {
            standing,
            explanation,
            is_refused,
            ..digest
        }
    }

    fn standing_of(&self, result: &CallResult) -> (Standing, String) {
        use CallOutcome::{GateFailed, Interrupted, Passed};
        let damage = self.damage();
        let (standing, explanation): (_, &str) =
            match (result.outcome(), &result.body, result.objection()) {
                (Interrupted, ..) => (
                    Standing::Interrupted,
                    "A signal ended the call before it had a result.",
                ),
                (_, Body::Stopped(stop), _) => (Standing::Stopped, &stop.message),
                _ if result.exit() == Exit::Objected(Objection::FalseGreen) => (
                    Standing::InDoubt,
                    "No test failed, but a command exited 0 without running all its tests.",
                ),
                (GateFailed, ..) if !result.is_excused() => (Standing::Failed, &damage),
                (GateFailed, _, None) => (Standing::Excused, &format!("{damage} {EXCUSE}")),
                (GateFailed, _, Some(why)) => (
                    Standing::Failed,
                    &format!(
                        "{damage} The failures are excused, but the result is not accepted. {why}."
                    ),
                ),
                (Passed, _, Some(why)) => (
                    Standing::InDoubt,
                    &format!("Every command exited 0, but that is not accepted. {why}."),
                ),
                (Passed, ..) if self.runs.is_empty() => (
                    Standing::Passed,
                    "The change reaches no test that has not passed with it.",
                ),
                (Passed, ..) if self.left_out.is_empty() => {
                    (Standing::Passed, "Every command exited 0.")
                }
                (Passed, ..) => (
                    Standing::Passed,
                    "Every command that ran exited 0, but not everything was run.",
                ),
                _ => (
                    Standing::NothingRan,
                    "No test was run, so nothing is known about this change.",
                ),
            };
        (standing, explanation.to_owned())
    }

    fn damage(&self) -> String {
        let failed = self
            .runs
            .iter()
            .filter(|run| run.block.gate() == Gate::Fail)
            .count();
        let runs = format!("{failed} of {} failed", text::count(self.runs.len(), "run"));
        match self.clusters.iter().map(Cluster::size).sum() {
            0 => format!("{runs}."),
            tests => format!(
                "{runs}: {} with {}.",
                text::count(tests, "failure"),
                text::count(self.clusters.len(), "cause")
            ),
        }
    }

    /// Whether the call has a fault that no run and no test accounts for.
    pub fn has_own_fault(&self) -> bool {
        self.is_refused
            || matches!(
                self.standing,
                Standing::NothingRan | Standing::Stopped | Standing::Interrupted
            )
    }

    pub fn untested(&self) -> &[Untested] {
        self.verification.map_or(&[], |it| &it.untested)
    }

    /// The changed files of which `verify` cannot tell whether their lines ran, or their tests were weakened.
    pub fn unexamined(&self) -> Vec<String> {
        let Some(found) = self.verification else {
            return Vec::new();
        };
        let unmeasured =
            (found.unmeasured.iter()).map(|it| format!("{}: not measured: {}", it.file, it.reason));
        let unchecked = (found.unchecked.iter())
            .map(|it| format!("{}: guard cannot read this test file", it.file));
        unchecked.chain(unmeasured).collect()
    }

    /// `shop on main at 1a2b3c4; 2 regressions`. Only for `verify`.
    pub fn subject(&self) -> Option<String> {
        let place = |it: &Revision| {
            let branch = it.branch.iter().map(|name| format!(" on {name}"));
            let commit = (it.head.iter()).map(|id| format!(" at {}", id.get(..7).unwrap_or(id)));
            it.repo.clone() + &String::from_iter(branch.chain(commit))
        };
        let places = Vec::from_iter(self.revisions.iter().map(place)).join(", ");
        let new =
            (self.clusters.iter()).filter(|it| it.first.verdict() == Some(Verdict::Regression));
        let count = text::count(new.map(Cluster::size).sum(), "regression");
        self.verification.map(|_| format!("{places}; {count}"))
    }

    pub fn labels(&self, cluster: &Cluster) -> Vec<String> {
        labels(cluster, self.runs.len() > 1)
    }
}

/// How a cluster is classified, in a few short labels.
pub fn labels(cluster: &Cluster, names_repo: bool) -> Vec<String> {
    let mut labels = vec![cluster.first.test_type.to_string()];
    labels.extend((cluster.size() > 1).then(|| format!("{} tests with one cause", cluster.size())));
    labels.extend(names_repo.then(|| format!("in {}", cluster.repo)));
    labels
}

impl Standing {
    pub fn title(self) -> &'static str {
        match self {
            Self::Passed => "Passed",
            Self::InDoubt => "In doubt",
            Self::Failed => "Failed",
            Self::Excused => "Failed, but excused",
            Self::NothingRan => "Nothing ran",
            Self::Stopped => "Stopped",
            Self::Interrupted => "Interrupted",
        }
    }
}

impl RunDigest<'_> {
    pub fn command(&self) -> Option<String> {
        self.block.job().map(Job::shown_command)
    }

    pub fn gate(&self) -> &'static str {
        match self.block.gate() {
            Gate::Pass => "PASS",
            Gate::Fail => "FAIL",
        }
    }

    /// Why its counts cannot be taken at face value.
    pub fn caveat(&self) -> Option<String> {
        Some(match self.block.caveat()? {
            Caveat::Unset(names) => format!("counts as not run: {names} unset"),
            Caveat::Unknown => "test counts unknown".to_owned(),
            Caveat::Partial => "partial results".to_owned(),
        })
    }
}

/// A failure's verdict, relation and risk, each with its label. The first two end in their evidence.
pub fn assessment(failure: &Failure) -> Vec<(&'static str, String)> {
    let verdict = (failure.judgement.iter()).map(|judgement| {
        (
            "Verdict",
            format!("{}. {}", judgement.verdict, judgement.evidence),
        )
    });
    let relation = format!("{}. {}", failure.relation.kind, failure.relation.evidence);
    let rest = [
        ("Relation", relation.trim_end().to_owned()),
        ("Risk", failure.risk().to_string()),
    ];
    verdict.chain(rest).collect()
}

/// Where a test is, where it failed and what it left behind, each with its label.
pub fn places(failure: &Failure) -> Vec<(&'static str, String)> {
    let location = failure.location().map(String::from);
    let frame = failure
        .frames
        .first()
        .map(ToString::to_string)
        .filter(|frame| Some(frame) != location.as_ref());
    let artifacts = failure
        .artifacts
        .iter()
        .map(|path| ("Artefact", path.display().to_string()));
    let test = location.map(|location| ("Test", location));
    test.into_iter()
        .chain(frame.map(|frame| ("Failed at", frame)))
        .chain(artifacts)
        .collect()
}
