//! Test runners and the wrappers around them: what a command really runs.
//!
//! [`Follower`] turns a command into a tree of [`Step`]s, through package scripts, make targets and
//! the like, down to the runners in `tools/`.

pub mod arguments;
pub mod by_name;
pub mod contract;
pub mod coverage;
pub mod go;
pub mod hiding;
pub mod javascript;
pub mod jvm;
pub mod listing;
pub mod non_test;
pub mod others;
pub mod pattern;
pub mod php;
pub mod profile;
pub mod python;
pub mod registry;
pub mod results;
pub mod ruby;
pub mod rust;
pub mod selection;
pub mod setting;
pub mod shell;
pub mod signs;
pub mod step;
pub mod stopping;
pub mod summary;
pub mod trace;

pub use contract::{NarrowedCall, Runner};
pub use coverage::has_threshold;
pub use hiding::{Hiding, OnFailure, Turn};
pub use listing::{Indivisible, ListedTests, ShardUnit};
pub use non_test::NonTestCommand;
pub use pattern::PathPattern;
pub use php::phpunit::PHPUNIT_SETTINGS;
pub use profile::{DisableWatch, Hook, InSource, Intent, Profile};
pub use registry::{RUNNERS, SHIMS, profiles, recognize};
pub use results::{
    Caches, DropCause, Dropped, Invocation, Probe, ResultGap, Results, Shim, ShimCall, Status,
    TestCase, run_as_shim,
};
pub use selection::{CallSelection, Criterion};
pub use step::{ProgramCall, RunnerCall, Scope, Step, StepKind, Via};
pub use summary::says_no_test_ran;
pub use trace::Trace;
