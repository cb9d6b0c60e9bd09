//! The repos of a call at their base commits, in a temporary folder.

use std::path::Path;

use super::{Execute, RepoState};
use crate::plan::Run;

pub struct Checkout;

impl Checkout {
    /// An error is a sentence for the reader.
    pub fn create(_repos: &[RepoState]) -> Result<Self, String> {
        Err("The base cannot be checked out.".to_owned())
    }

    /// `run`, moved into the checkout, with its dependencies ready and nothing leading back to the working tree.
    pub fn adapt(&self, run: &Run, _execute: Execute) -> Result<Run, String> {
        Ok(run.clone())
    }

    /// Whether `file` of the working tree was added by the change. An ignored file was not.
    pub fn lacks_as_new(&self, _file: &Path) -> bool {
        false
    }

    /// After the base run: why a failure there may be the checkout's fault. It completes "It fails at the base too, but".
    pub fn doubt(&self, _run: &Run) -> Option<String> {
        None
    }
}
