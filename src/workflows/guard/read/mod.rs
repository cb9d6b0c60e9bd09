//! Reduces the outline of a `file` to what is compared: a `unit` for each test and helper.
//!
//! `check` reads what an assertion demands, with its `strength`, and `flow` what can keep it from failing, such as a
//! `handler`. `rows` finds the tables that drive tests, `limit` works out time limits, `bindings` follows names, and
//! `helpers` knows the tests' own functions. `code` has the forms in which all of them are compared.

mod bindings;
pub mod check;
pub mod code;
mod file;
pub mod flow;
pub mod handler;
mod helpers;
mod limit;
mod rows;
pub mod rust;
mod slice;
pub mod strength;
mod unit;

pub use file::ParsedTestFile;
pub use helpers::asserting_helpers;
pub use unit::{Unit, UnitMark};
