//! One folder for each question that `regress` answers.
//!
//! `verdict` judges records, and all others build on it. `run` conducts a plain call and asks `triage` about its failures;
//! `verify`, `accept` and `fix_loop` go on from such a call, and `merge` joins the calls of shards. `hook` answers an agent with `verify`.
//! `guard` compares tests before
//! and after a change. `init`, `map` and `trace` keep a repo's strategy and test map. A workflow prints nothing, and uses
//! of another only what that one's `mod.rs` exports.

pub mod accept;
pub mod fix_loop;
pub mod guard;
pub mod hook;
pub mod init;
pub mod map;
pub mod merge;
mod record;
pub mod repos;
pub mod run;
pub mod trace;
pub mod triage;
pub mod verdict;
pub mod verify;
