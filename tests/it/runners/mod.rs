//! Each test runner, for real: narrowing its command and reading its results.

mod attempts;
mod bats;
pub mod bazel;
pub mod dotnet;
mod dropped;
mod invisible;
mod javascript;
pub mod jvm;
mod native;
mod phpunit;
mod programs;
mod rspec;
