//! TODO

pub mod check_kind;
pub mod issue;
pub mod note;
pub mod target;
