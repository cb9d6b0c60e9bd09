//! Each test runner, for real: narrowing its command and reading its results.

mod bats;
mod javascript;
mod jvm;
mod native;
mod phpunit;
mod rspec;
