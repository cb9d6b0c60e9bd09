//! TODO

pub mod check_kind;
pub mod issue;
pub mod note;
pub mod policy;
pub mod subject;
pub mod target;
