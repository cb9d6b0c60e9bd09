//! PHP's runners.

pub mod phpunit;
