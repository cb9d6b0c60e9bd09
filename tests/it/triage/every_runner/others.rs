//! The projects for the runners of other languages, and for report files.

use crate::support::Dir;

pub fn cargo(_repo: &Dir) {}
