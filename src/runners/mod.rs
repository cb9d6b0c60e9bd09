//! All that is known of test runners, with a folder for each ecosystem.
//!
//! A runner is a [`Profile`], which holds what fits in a table, and the methods of [`Runner`] that it overrides.
//! `registry` lists the runners. Other folders name none: they ask the runner of a [`RunnerCall`], or `signs` for
//! what all profiles say together. `step` is the tree of what a command runs, whose leaves are such calls, and
//! `results` asks the runners to report and reads what they say. The other files are parts that runners share.

pub mod arguments;
mod bazel;
pub mod by_name;
pub mod contract;
pub mod convention;
pub mod coverage;
mod ctest;
mod dart;
pub mod dotnet;
mod elixir;
pub mod go;
pub mod hiding;
pub mod javascript;
pub mod jvm;
pub mod launcher;
pub mod lines;
pub mod listing;
mod meson;
pub mod name_filter;
pub mod non_test;
pub mod pattern;
pub mod php;
pub mod profile;
mod program_test;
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
pub mod test_file;
pub mod trace;
pub mod uses;
pub mod workspace;

pub use contract::{NarrowedCall, Runner};
pub use convention::{Convention, Conventions, ProjectFolder};
pub use coverage::has_threshold;
pub use hiding::{Hiding, OnFailure, Turn};
pub use listing::{Indivisible, ListedTests, ShardUnit};
pub use non_test::NonTestCommand;
pub use pattern::PathPattern;
pub use profile::{DisableWatch, Hook, InSource, Intent, Profile, Skipping};
pub use registry::{RUNNERS, profiles, profiles_of, recognize};
pub use results::{
    Caches, DropCause, Dropped, Invocation, Probe, ResultGap, Results, Shim, ShimCall, Status,
    TestCase, run_as_shim,
};
pub use selection::{CallSelection, SelectionArgument};
pub use step::{ProgramCall, RunnerCall, Scope, Step, StepKind, Via};
pub use summary::says_no_test_ran;
pub use test_file::{FileFilter, TestFile};
pub use trace::Trace;
