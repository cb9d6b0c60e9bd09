//! The gate, the objections and the exit code, on records that no command made.

use std::collections::BTreeSet;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::{Block, Body, CallResult, Exit, Explanation, Objection, Report};
use crate::base::seeded;
use crate::command::ShellCommand;
use crate::execute::{End, Gate, JobOutcome, RunRecord};
use crate::model::issue::IssueKind;
use crate::model::policy::{FailOn, Policy};
use crate::model::subject::Subject;
use crate::plan::{Job, NotRun, NotRunReason, Plan, PlanEntry, Suite};
use crate::project::service::Service;
use crate::runners::{Invocation, Results, Status, TestCase};

/// What became of one entry of a plan.
#[derive(Debug, Clone)]
enum Happened {
    Ran(FakeRun),
    NotRun(NotRunReason),
    NoCommand,
}

#[derive(Debug, Clone)]
struct FakeRun {
    end: End,
    tests: Vec<Status>,
    finished: bool,
    focused: bool,
    cached: bool,
    /// Triage shows that old failures explain it fully.
    is_old: bool,
}

impl FakeRun {
    fn new(code: i32, tests: &[Status]) -> Self {
        Self {
            end: End::Exited(code),
            tests: tests.to_vec(),
            finished: true,
            focused: false,
            cached: false,
            is_old: false,
        }
    }

    fn has_failure(&self) -> bool {
        self.tests.contains(&Status::Fail)
    }

    fn record(&self, job: Job) -> RunRecord {
        let test = |&status| TestCase {
            status,
            ..TestCase::default()
        };
        let invocation = Invocation {
            tests: self.tests.iter().map(test).collect(),
            finished: self.finished,
            focused: self.focused.then(String::new),
            cached: self.cached,
            ..Invocation::default()
        };
        let results = Results {
            invocations: vec![invocation],
            ..Results::default()
        };
        RunRecord {
            results: Some(Arc::new(results)),
            ..RunRecord::unstarted(&job, self.end.clone())
        }
    }
}

fn job(policy: &Policy) -> Job {
    Job::of(Suite {
        repo: "shop".to_owned(),
        command: ShellCommand::new("suite", "/nowhere", Default::default()),
        allowed: policy.allow.clone(),
        ..Suite::default()
    })
}

fn exit(call: &[Happened], policy: &Policy) -> Exit {
    let (mut outcomes, mut blocks) = (Vec::new(), Vec::new());
    for (place, happened) in call.iter().enumerate() {
        let (mut entry, mut outcome) = (PlanEntry::Job(job(policy).into()), JobOutcome::default());
        match happened {
            Happened::Ran(run) => outcome.record = Some(run.record(job(policy))),
            Happened::NotRun(reason) => outcome
                .not_run
                .push(NotRun::new(Subject::whole("shop"), reason.clone())),
            Happened::NoCommand => {
                let (repo, root) = ("shop".to_owned(), "/nowhere".into());
                entry = PlanEntry::Undiscoverable { repo, root };
            }
        }
        let is_old = matches!(happened, Happened::Ran(run) if run.is_old);
        blocks.extend(
            Block::new(place, &entry, &outcome, policy).map(|block| Block {
                explanation: is_old.then_some(Explanation::Full),
                ..block
            }),
        );
        outcomes.push(outcome);
    }
    let mut report = Report::new(&Plan::default(), &outcomes, blocks, policy.clone());
    report.conclude();
    CallResult::new(Body::Ran(report)).exit()
}

fn any_call() -> impl Strategy<Value = Vec<Happened>> {
    let seldom = || prop::bool::weighted(0.1);
    let end = prop_oneof![8 => Just(End::Exited(0)), 2 => Just(End::Exited(1)), 1 => Just(End::Signalled(9))];
    let status =
        prop_oneof![6 => Just(Status::Pass), 1 => Just(Status::Fail), 1 => Just(Status::Skip)];
    let tests = prop::collection::vec(status, 0..5);
    let run = (end, tests, seldom(), seldom(), seldom(), any::<bool>());
    let run = run.prop_map(|(end, tests, broke_off, focused, cached, is_old)| FakeRun {
        is_old: is_old && end == End::Exited(1) && tests.contains(&Status::Fail) && !broke_off,
        end,
        tests,
        finished: !broke_off,
        focused,
        cached,
    });
    let reason = select(vec![NotRunReason::RepoNotFound, NotRunReason::Interrupted]);
    let happened = prop_oneof![
        16 => run.prop_map(Happened::Ran),
        2 => reason.prop_map(Happened::NotRun),
        1 => Just(Happened::NoCommand),
    ];
    prop::collection::vec(happened, 0..4)
}

fn any_policy(most_allowed: usize) -> impl Strategy<Value = Policy> {
    let allow = subsequence(IssueKind::ALLOWABLE.to_vec(), 0..=most_allowed);
    (any::<bool>(), any::<bool>(), allow).prop_map(|(strict, excuses, allow)| Policy {
        strict,
        fail_on: excuses.then_some(FailOn::Regression),
        allow: BTreeSet::from_iter(allow),
        ..Policy::default()
    })
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn exit_0_means_that_all_ran_and_no_test_failed_unexcused(call in any_call(), policy in any_policy(0)) {
        let is_fine = |happened: &Happened| match happened {
            Happened::Ran(run) => {
                let passed = run.end == End::Exited(0) && !run.has_failure();
                let is_whole = run.finished && !run.focused && !run.cached;
                let executed = run.tests.iter().any(|&status| status != Status::Skip);
                is_whole && executed && (passed || (run.is_old && policy.excuses_old_failures()))
            }
            Happened::NotRun(_) | Happened::NoCommand => false,
        };
        let is_true = !call.is_empty() && call.iter().all(is_fine);
        prop_assert!(exit(&call, &policy) != Exit::Success || is_true);
    }

    #[test]
    fn allowing_one_more_kind_never_makes_the_exit_code_worse(call in any_call(), policy in any_policy(14)) {
        let gravity = |policy: &Policy| match exit(&call, policy) {
            Exit::Success => 0,
            Exit::Failed => 2,
            _ => 1,
        };
        let before = gravity(&policy);
        for kind in IssueKind::ALLOWABLE {
            let allow = &policy.allow | &[kind].into();
            let after = gravity(&Policy { allow, ..policy.clone() });
            prop_assert!(after <= before, "{kind}");
        }
    }

    #[test]
    fn strict_only_turns_success_into_an_objection(call in any_call(), policy in any_policy(14)) {
        let [lax, strict] = [false, true].map(|strict| exit(&call, &Policy { strict, ..policy.clone() }));
        prop_assert!(lax == strict || (lax.code(), strict.code()) == (0, 4));
    }

    #[test]
    fn no_policy_lets_a_new_failure_through(mut call in any_call(), policy in any_policy(14)) {
        call.push(Happened::Ran(FakeRun::new(1, &[Status::Fail])));
        prop_assert_eq!(exit(&call, &policy), Exit::Failed);
    }
}

#[test]
fn each_kind_of_run_has_its_exit_code() {
    use Status::{Fail, Pass, Skip};
    let of = |code, tests| {
        exit(
            &[Happened::Ran(FakeRun::new(code, tests))],
            &Policy::default(),
        )
    };
    assert_eq!(of(0, &[Pass, Skip]), Exit::Success);
    assert_eq!(of(0, &[Pass, Fail]), Exit::Failed);
    assert_eq!(of(1, &[Pass]), Exit::Failed);
    assert_eq!(of(0, &[Skip]), Exit::NothingRun);
    let mostly_skipped = Objection::Finding(IssueKind::MostlySkipped);
    assert_eq!(of(0, &[Pass, Skip, Skip]), Exit::Objected(mostly_skipped));
}

#[test]
fn an_old_failure_is_excused_only_on_request_and_if_all_ran() {
    let old = Happened::Ran(FakeRun {
        is_old: true,
        ..FakeRun::new(1, &[Status::Fail])
    });
    let call = [old, Happened::NotRun(NotRunReason::Interrupted)];
    let lenient = Policy {
        fail_on: Some(FailOn::Regression),
        ..Policy::default()
    };
    assert_eq!(exit(&call[..1], &Policy::default()), Exit::Failed);
    assert_eq!(exit(&call[..1], &lenient), Exit::Success);
    assert_eq!(exit(&call, &lenient), Exit::Failed);
}

#[test]
fn a_saved_record_has_the_same_gate_and_no_variable() {
    let mut job = job(&Policy::default());
    let mut service = Service::default();
    service.env = [("MODE".to_owned(), "a-private-value".to_owned())].into();
    job.suite.command.env = service.env.clone();
    job.suite.services.push(service);
    let record = FakeRun::new(0, &[Status::Fail]).record(job);
    let saved = serde_json::to_string(&record).unwrap();
    assert!(!saved.contains("a-private-value"), "{saved}");
    let read: RunRecord = serde_json::from_str(&saved).unwrap();
    assert_eq!((read.exited_zero(), read.gate()), (true, Gate::Fail));
}
