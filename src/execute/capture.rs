//! The end of a command's output, in bounded memory.

use std::io::{self, Read};

const LEAST: usize = 1 << 20;
const MOST: usize = 64 << 20;
const PER_LINE: usize = 4 << 10;

/// Output that fits in this never gets the whole ring.
const FIRST: usize = 4 << 10;

/// A ring that is read into directly, so that output is never copied on its way through.
#[derive(Clone)]
pub struct Capture {
    ring: Vec<u8>,
    capacity: usize,
    next: usize,
    wrapped: bool,
}

impl Capture {
    pub fn for_lines(lines: usize) -> Self {
        Self::with_capacity(lines.saturating_mul(PER_LINE).clamp(LEAST, MOST))
    }

    fn with_capacity(capacity: usize) -> Self {
        Self {
            ring: vec![0; capacity.min(FIRST)],
            capacity,
            next: 0,
            wrapped: false,
        }
    }

    /// Reads once from `source` and returns what came: nothing at its end.
    pub fn read_from(&mut self, mut source: impl Read) -> io::Result<&[u8]> {
        if self.next == self.ring.len() && self.next < self.capacity {
            // Unlike `resize`, this touches no page before output does.
            let mut whole = vec![0; self.capacity];
            whole[..self.next].copy_from_slice(&self.ring);
            self.ring = whole;
        }
        let start = self.next % self.ring.len();
        let length = source.read(&mut self.ring[start..])?;
        if length > 0 {
            self.wrapped |= start < self.next;
            self.next = start + length;
        }
        Ok(&self.ring[start..start + length])
    }

    /// What was kept, and whether anything before it was dropped.
    pub fn finish(mut self) -> (Vec<u8>, bool) {
        if self.wrapped {
            self.ring.rotate_left(self.next);
        } else {
            self.ring.truncate(self.next);
            self.ring.shrink_to_fit();
        }
        (self.ring, self.wrapped)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_is_lost_when_the_ring_grows() {
        let bytes: Vec<u8> = (0..3 * FIRST).map(|at| (at % 251) as u8).collect();
        let (mut capture, mut source) = (Capture::for_lines(0), &bytes[..]);
        while !capture.read_from(&mut source).unwrap().is_empty() {}
        assert_eq!(capture.finish(), (bytes, false));
    }

    #[test]
    fn the_end_is_kept_wherever_the_chunks_break() {
        for length in 0..40 {
            let bytes: Vec<u8> = (0..length).collect();
            for chunk_size in 1..12 {
                let mut capture = Capture::with_capacity(8);
                let mut seen = Vec::new();
                for mut chunk in bytes.chunks(chunk_size) {
                    while let new @ [_, ..] = capture.read_from(&mut chunk).unwrap() {
                        seen.extend_from_slice(new);
                    }
                }
                assert_eq!(seen, bytes);
                let end = bytes[bytes.len().saturating_sub(8)..].to_vec();
                assert_eq!(capture.finish(), (end, length > 8));
            }
        }
    }
}
