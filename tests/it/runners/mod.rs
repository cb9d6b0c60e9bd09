//! Each test runner, for real: narrowing its command and reading its results.

mod attempts;
mod bats;
mod dropped;
mod invisible;
mod javascript;
pub mod jvm;
mod native;
mod phpunit;
mod rspec;
