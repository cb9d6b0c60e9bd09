//! TODO

pub mod accept;
pub mod fix_loop;
pub mod guard;
pub mod merge;
pub mod trace;
pub mod triage;
pub mod verdict;
