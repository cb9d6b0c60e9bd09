//! The values that many folders share and that need no I/O.
//!
//! `policy` is what a call allows or demands, `target` a test that can be asked for, and `issue` a finding.

pub mod check_kind;
pub mod issue;
pub mod note;
pub mod policy;
pub mod subject;
pub mod target;
