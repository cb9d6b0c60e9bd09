//! Use cases and their tests, in the file formats of the make-it-work plugin.
//!
//! The `inventory` lists a repo's use cases and domains, each of which is a token, and `documents` reads what is
//! written about them. The `testmap` ties tests to tokens, and `relate` derives such ties from what tests call.
//! A [`Product`] is a repo with its strategy and inventory.

pub mod documents;
pub mod inventory;
mod product;
pub mod relate;
pub mod state;
pub mod testmap;

pub use product::{NoProduct, Product};
