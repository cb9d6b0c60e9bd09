//! Each test runner, for real: narrowing its command and reading its results.

mod attempts;
mod bats;
pub mod bazel;
mod dart;
mod django;
pub mod dotnet;
mod dropped;
pub mod exunit;
mod hosted;
mod invisible;
pub mod jasmine;
mod javascript;
pub mod jvm;
mod karma;
pub mod minitest;
mod native;
mod pest;
mod phpunit;
mod programs;
mod rspec;
