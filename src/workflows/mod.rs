//! TODO

pub mod accept;
pub mod fix_loop;
pub mod guard;
pub mod init;
pub mod map;
pub mod merge;
pub mod repos;
pub mod run;
pub mod trace;
pub mod triage;
pub mod verdict;
