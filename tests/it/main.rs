//! Tests that drive the real binary, in real git repos.
//!
//! Tests that need a real runner are `#[ignore]`d; `.ci/test` installs the runners and includes them.

mod running;
mod arguments;
mod autopilot;
mod json;
mod planning;
mod prompts;
mod report;
mod support;
mod config_file;
mod strategy_file;
mod where_am_i;
