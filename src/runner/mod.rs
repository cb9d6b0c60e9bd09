//! Test runners and the wrappers around them: what a command really runs.
//!
//! [`Follower`] turns a command into a tree of [`Step`]s, through package scripts, make targets and
//! the like, down to the runners in `tools/`.

mod arguments;
mod chore;
mod custom;
mod follow;
mod hiding;
mod label;
mod launcher;
mod narrow;
mod pattern;
mod prepare;
mod results;
mod step;
mod summary;
mod tools;
mod trace;
mod wrappers;

pub use chore::Chore;
pub use custom::{is_utility, promises_tests};
pub use follow::Follower;
pub use hiding::{Hiding, OnFailure, Turn};
pub use label::{own_programs, trust_own_programs};
pub use narrow::{NarrowRun, Narrower, Narrowing, Placement, Target, TestName};
pub use pattern::PathPattern;
pub use prepare::{Prepared, prepare};
pub use results::{Caches, Gap, Invocation, Probe, Results, Status, TestCase, run_as_shim};
use results::{DropCause, Dropped, Launch, Shim};
pub use step::{Call, Kind, Scope, Step, Suite, Via};
pub use summary::says_no_test_ran;
pub use tools::coverage::has_threshold;
pub use tools::listing::{Indivisible, Inventory, Unit};
pub use tools::phpunit::PHPUNIT_SETTINGS;
pub use tools::{Choice, Intent, Selection, signs};
pub use trace::Trace;
pub use wrappers::without_no_op_flags;
