//! Ruby's runners.

pub mod rspec;
