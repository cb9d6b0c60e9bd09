//! The places where test commands are found, one file each.

pub mod ci;
mod conventions;
pub mod docs;
pub mod named;
mod package;
pub mod recipes;

use super::Search;
use crate::base::error::InputError;

type Source = fn(&mut Search) -> Result<(), InputError>;

/// In the order of their authority.
pub const ALL: &[Source] = &[
    package::propose,
    recipes::propose,
    ci::propose,
    conventions::propose,
];
