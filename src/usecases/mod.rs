//! TODO

pub mod documents;
pub mod inventory;
pub mod testmap;
