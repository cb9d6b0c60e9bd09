//! What `guard`, `hook install`, `init`, `list` and `map` print. Their answers are no test runs, so they have a form of their own.

mod guard;
mod hook;
mod init;
mod map;
mod trace;

use serde_json::Value;
pub use trace::show_trace_failures;

pub trait Answer {
    fn lines(&self) -> Vec<String>;

    fn json(&self) -> Value;

    /// Advice, which goes to stderr in every format.
    fn next_step(&self) -> Option<String> {
        None
    }
}
