//! What is in a repo, and what has changed there.
//!
//! `language` tells what a file is from its name. `repo_state` notes a repo's commit, base and change before a call
//! runs anything.

pub mod language;
mod repo_state;

pub use repo_state::{Base, RepoState, Revision};
