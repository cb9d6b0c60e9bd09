//! PHP's runners.

mod artisan;
pub mod pest;
pub mod phpunit;
