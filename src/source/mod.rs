//! What is in a repo, and what has changed there.
//!
//! `language` tells what a file is from its name, and `outline` what is in it. `change` compares the working tree with an earlier one, and is the
//! only way to learn what changed. `repo_state` notes a repo's commit, base and change before a call runs anything.

pub mod change;
pub mod language;
pub mod outline;
pub mod parts;
mod repo_state;
pub mod statements;

pub use repo_state::{Base, RepoState, Revision};
