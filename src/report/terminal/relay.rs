//! A queue before stderr, opened by `--stream`, so that a reader who stalls holds up only one thread.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::base::platform::Interrupts;
use crate::base::sync::locked;

/// How long a reader that is behind may delay the report or the exit.
const PATIENCE: Duration = Duration::from_secs(1);

static RELAY: Mutex<Relay> = Mutex::new(Relay {
    open: false,
    waiting: String::new(),
    backlog: 0,
    stalled: false,
    limit: None,
});
static CHANGED: Condvar = Condvar::new();

struct Relay {
    open: bool,
    waiting: String,
    /// The bytes that wait, and those being written.
    backlog: usize,
    /// The reader has used up our patience and not caught up since.
    stalled: bool,
    /// Until when [`finish`] may wait; `None` for as long as it takes.
    limit: Option<Instant>,
}

/// From now on a thread passes what is offered to `write`.
pub fn open(write: fn(&str)) {
    let mut state = locked(&RELAY);
    state.limit = Some(Instant::now());
    state.open = state.open
        || std::thread::Builder::new()
            .spawn(move || pump(write))
            .is_ok();
}

fn pump(write: fn(&str)) {
    loop {
        let woken = CHANGED.wait_while(locked(&RELAY), |state| state.waiting.is_empty());
        let text = std::mem::take(&mut woken.unwrap_or_else(PoisonError::into_inner).waiting);
        write(&text);
        let mut state = locked(&RELAY);
        state.backlog -= text.len();
        state.stalled &= state.backlog > 0;
        CHANGED.notify_all();
    }
}

/// Queues `text`. False if the relay is not open.
pub fn offer(text: &str) -> bool {
    let mut state = locked(&RELAY);
    if state.open {
        state.waiting.push_str(text);
        state.backlog += text.len();
        CHANGED.notify_all();
    }
    state.open
}

/// How many bytes the reader is behind.
pub fn backlog() -> usize {
    locked(&RELAY).backlog
}

/// Lets [`finish`] wait at least until `limit`, or without one.
pub fn allow_until(limit: Option<Instant>) {
    let mut state = locked(&RELAY);
    state.limit = state.limit.zip(limit).map(|(old, new)| old.max(new));
}

/// Gives the reader a moment to catch up, so that a terminal shows both streams in order.
pub fn catch_up() {
    if !locked(&RELAY).stalled {
        has_caught_up();
    }
}

/// Waits until the reader has everything, the allowed time is up, or a signal has come.
pub fn finish() {
    let limit = locked(&RELAY).limit;
    while !has_caught_up()
        && Interrupts::signal().is_none()
        && limit.is_none_or(|limit| Instant::now() < limit)
    {}
}

fn has_caught_up() -> bool {
    let woken = CHANGED.wait_timeout_while(locked(&RELAY), PATIENCE, |state| state.backlog > 0);
    let (mut state, _) = woken.unwrap_or_else(PoisonError::into_inner);
    state.stalled = state.backlog > 0;
    !state.stalled
}
