//! When to read a command's output next.
//!
//! A runner that prints a dot for each test would wake `regress` thousands of times, at a cost of several percent of a
//! quick suite. So a trickle is left to gather in the pipe. A flood is read at once, or its writer would have to wait.

use std::time::{Duration, Instant};

/// Too short for a person to notice.
const REST: Duration = Duration::from_millis(25);

/// Output is a trickle while no more than `TRICKLE_BYTES` come within `WINDOW`.
const WINDOW: Duration = Duration::from_millis(250);
const TRICKLE_BYTES: usize = 16 * 1024;

pub struct Pace {
    window_start: Instant,
    bytes: usize,
    rests_until: Option<Instant>,
}

impl Pace {
    pub fn new(now: Instant) -> Self {
        Self {
            window_start: now,
            bytes: 0,
            rests_until: None,
        }
    }

    pub fn note_read(&mut self, bytes: usize, now: Instant) {
        let was_flood = self.bytes > TRICKLE_BYTES;
        if now >= self.window_start + WINDOW {
            (self.window_start, self.bytes) = (now, 0);
        }
        self.bytes += bytes;
        self.rests_until = (!was_flood && self.bytes <= TRICKLE_BYTES).then(|| now + REST);
    }

    /// When the present rest ends, if there is one.
    pub fn rest(&self, now: Instant) -> Option<Instant> {
        self.rests_until.filter(|end| now < *end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trickle_gathers_and_a_flood_does_not() {
        let now = Instant::now();
        let mut pace = Pace::new(now);
        pace.note_read(1, now);
        assert_eq!(pace.rest(now), Some(now + REST));
        assert_eq!(pace.rest(now + REST), None);

        pace.note_read(TRICKLE_BYTES, now);
        pace.note_read(1, now);
        assert_eq!(pace.rest(now), None);

        let later = now + WINDOW;
        (0..2).for_each(|_| pace.note_read(1, later));
        assert_eq!(pace.rest(later), Some(later + REST));
    }
}
