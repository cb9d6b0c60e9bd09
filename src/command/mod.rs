//! TODO

mod custom;
mod follow;
mod label;
mod launcher;
mod narrow;
mod prepare;
mod shell_command;
pub mod wrappers;

pub use custom::{is_utility, promises_tests};
pub use follow::Follower;
pub use label::{own_programs, trust_own_programs};
pub use narrow::{NarrowRun, Narrowing};
pub use shell_command::ShellCommand;
pub use wrappers::without_no_op_flags;
