//! The projects for JavaScript's and Python's runners.

use crate::support::Dir;

pub fn node(_repo: &Dir) {}
