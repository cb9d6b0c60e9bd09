//! The thread that holds a service's processes and takes their output.

use std::io::{self, PipeWriter};
use std::os::fd::AsFd;
use std::sync::{Arc, Condvar, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::base::platform::CommandInView;
use crate::base::sync::locked;
use crate::execute::End;
use crate::execute::capture::Capture;
use crate::execute::log::Log;
use crate::execute::process::{self, Sink, Until};

/// The output of a service's commands, and what has become of its processes.
pub struct Journal {
    pub pages: Mutex<Pages>,
    news: Condvar,
}

pub struct Pages {
    tail: Capture,
    pub file: Option<Log>,
    /// How `start` ended.
    pub start: Option<End>,
    /// The last process that `start` left behind has ended in failure.
    pub daemon_failed: bool,
}

impl Journal {
    pub fn new(tail_lines: usize, file: Option<Log>) -> Self {
        Self {
            pages: Mutex::new(Pages {
                tail: Capture::for_lines(tail_lines),
                file,
                start: None,
                daemon_failed: false,
            }),
            news: Condvar::new(),
        }
    }

    pub fn tail(&self) -> Vec<u8> {
        locked(&self.pages).tail.clone().finish().0
    }

    /// Sleeps for `time`, or until `is_over` holds.
    pub fn pause(&self, time: Duration, is_over: impl Fn(&Pages) -> bool) {
        let pages = locked(&self.pages);
        drop((self.news).wait_timeout_while(pages, time, |pages| !is_over(pages)));
    }

    fn record(&self, change: impl FnOnce(&mut Pages)) {
        change(&mut locked(&self.pages));
        self.news.notify_all();
    }
}

impl Sink for &Journal {
    fn write(&mut self, mut bytes: &[u8]) {
        let mut pages = locked(&self.pages);
        if let Some(file) = &mut pages.file {
            file.write(bytes);
        }
        while let Ok([_, ..]) = pages.tail.read_from(&mut bytes) {}
    }

    fn exited(&mut self, end: End) {
        self.record(|pages| pages.start = Some(end));
    }
}

/// Dropping it ends the processes too, but does not wait for that.
pub struct Keeper {
    release: PipeWriter,
    thread: JoinHandle<bool>,
}

impl Keeper {
    pub fn spawn(command: CommandInView, journal: Arc<Journal>) -> io::Result<Self> {
        let (released, release) = io::pipe()?;
        let thread = thread::Builder::new().spawn(move || {
            let until = Until::Released(released.as_fd());
            let capture = &mut Capture::for_lines(0);
            let finished = process::run_until(command, None, until, capture, &mut &*journal);
            journal.record(|pages| {
                pages.start.get_or_insert(finished.end);
                pages.daemon_failed = finished.last_failed;
            });
            finished.survivors
        })?;
        Ok(Self { release, thread })
    }

    /// Ends the processes. True if one outlived KILL.
    pub fn release(self) -> bool {
        drop(self.release);
        self.thread.join().unwrap_or_default()
    }
}
