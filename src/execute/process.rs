//! One command from its start until its last process is gone.

use std::io::{self, PipeReader};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::End;
use super::capture::Capture;
use super::pace::Pace;
use crate::base::platform::{CommandInView, Interrupts, ProcessEvent, ProcessTree, wait_readable};

/// The time between TERM and KILL.
const GRACE: Duration = Duration::from_secs(5);

/// A command that is over sooner is never said to linger.
const BLINK: Duration = Duration::from_millis(100);

/// How soon to ask a congested sink again.
const CONGESTION_PAUSE: Duration = Duration::from_millis(2);

/// More than a pipe holds. A process that could not be ended might write for ever.
const MOST_LEFT_IN_PIPE: usize = 2 << 20;

/// Where output goes as it arrives.
pub trait Sink {
    fn write(&mut self, _bytes: &[u8]) {}

    /// Under [`Until::Released`], the command itself has ended.
    fn exited(&mut self, _end: End) {}

    /// Called once, if the command is not over in a blink.
    fn lingers(&mut self) {}

    fn is_congested(&self) -> bool {
        false
    }
}

/// For a command of which only the end matters.
pub struct Discard;

impl Sink for Discard {}

/// When a command's processes are ended, apart from its time limit. A second signal always kills them.
#[derive(Clone, Copy)]
pub enum Until<'a> {
    /// When it exits, or at the first signal.
    Exit,
    /// For cleaning up, which has to happen after a signal too.
    ExitOrSecondSignal,
    /// When this pipe closes. What the command leaves running lives until then.
    Released(BorrowedFd<'a>),
}

pub struct Finished {
    pub end: End,
    pub duration: Duration,
    /// The names of the processes that the command left running, and that were then ended.
    pub leftovers: Vec<String>,
    /// Whether a process outlived KILL.
    pub survivors: bool,
    /// Whether the last of its processes to end did not exit with 0.
    pub last_failed: bool,
}

impl Finished {
    pub fn unstarted(cause: String) -> Self {
        Self {
            end: End::FailedToStart(cause),
            duration: Duration::ZERO,
            leftovers: Vec::new(),
            survivors: false,
            last_failed: false,
        }
    }
}

/// Runs `command` for at most `limit`, and leaves none of its processes behind.
pub fn run(
    command: CommandInView,
    limit: Option<Duration>,
    capture: &mut Capture,
    sink: &mut dyn Sink,
) -> Finished {
    run_until(command, limit, Until::Exit, capture, sink)
}

pub fn run_until(
    command: CommandInView,
    limit: Option<Duration>,
    until: Until,
    capture: &mut Capture,
    sink: &mut dyn Sink,
) -> Finished {
    let started = Instant::now();
    let watch = Interrupts::catch().and_then(|interrupts| {
        let (tree, pipe) = ProcessTree::spawn(&command)?;
        Ok(Watch {
            tree,
            output: OutputPipe {
                pipe: Some(pipe),
                capture,
                sink,
            },
            interrupts,
            started,
            limit,
            until,
            phase: Phase::Running,
            ended: None,
            leftovers: Vec::new(),
        })
    });
    match watch {
        Ok(watch) => watch.until_gone(),
        Err(error) => Finished::unstarted(error.to_string()),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Running,
    Terminating { kill_at: Instant },
    Killing,
}

struct Watch<'a> {
    tree: ProcessTree,
    output: OutputPipe<'a>,
    interrupts: &'a Interrupts,
    started: Instant,
    limit: Option<Duration>,
    until: Until<'a>,
    phase: Phase,
    /// The first cause wins, so a suite that answers TERM with exit 0 has still timed out.
    ended: Option<(End, Duration)>,
    leftovers: Vec<String>,
}

impl Watch<'_> {
    fn until_gone(mut self) -> Finished {
        let mut signals = 0;
        let mut lingers_at = Some(self.started + BLINK);
        let mut pace = Pace::new(self.started);
        let (survivors, last_failed) = loop {
            if lingers_at.take_if(|at| *at <= Instant::now()).is_some() {
                self.output.sink.lingers();
            }
            // Processes that are being ended must be free to say their last words.
            let held = self.phase == Phase::Running && self.output.sink.is_congested();
            let now = Instant::now();
            let pause = held.then(|| now + CONGESTION_PAUSE).or(pace.rest(now));
            let pipe = self.output.pipe.as_ref().filter(|_| pause.is_none());
            let release = match self.until {
                Until::Released(release) if self.phase == Phase::Running => Some(release),
                _ => None,
            };
            let [has_output, has_event, is_released, _] = wait_readable(
                [
                    pipe.map(AsFd::as_fd),
                    Some(self.tree.events()),
                    release,
                    self.interrupts.bell(signals),
                ],
                [pause, lingers_at, self.due()].into_iter().flatten().min(),
            );
            if has_output {
                pace.note_read(self.output.read(), Instant::now());
            }
            if has_event {
                match self.tree.next_event() {
                    ProcessEvent::Exited { status, leftovers } => self.on_exit(status, leftovers),
                    ProcessEvent::Gone {
                        survivors,
                        last_failed,
                    } => break (survivors, last_failed),
                }
            }
            signals = self.interrupts.count();
            self.escalate(signals, is_released);
        };
        self.output.drain();
        // No status came, so the supervisor was killed, and the command after it.
        let killed = (
            End::Signalled(crate::base::platform::SIGKILL),
            self.started.elapsed(),
        );
        let (end, duration) = self.ended.unwrap_or(killed);
        Finished {
            end,
            duration,
            leftovers: self.leftovers,
            survivors,
            last_failed,
        }
    }

    /// When the present phase runs out.
    fn due(&self) -> Option<Instant> {
        match self.phase {
            Phase::Running => self.started.checked_add(self.limit?),
            Phase::Terminating { kill_at } => Some(kill_at),
            Phase::Killing => None,
        }
    }

    fn on_exit(&mut self, status: ExitStatus, has_leftovers: bool) {
        let end = match status.code() {
            Some(code) => End::Exited(code),
            None => End::Signalled(status.signal().unwrap_or_default()),
        };
        if let Until::Released(_) = self.until {
            self.output.drain();
            self.output.sink.exited(end);
        } else if self.phase == Phase::Running {
            self.end(end);
            if has_leftovers {
                self.leftovers = self.tree.terminate();
            }
        }
    }

    fn escalate(&mut self, signals: usize, is_released: bool) {
        let is_interrupted = match self.until {
            Until::Exit => signals > 0,
            Until::ExitOrSecondSignal | Until::Released(_) => signals > 1 || is_released,
        };
        let is_due = self.due().is_some_and(|due| due <= Instant::now());
        if self.phase == Phase::Running && (is_interrupted || is_due) {
            self.end(match self.limit {
                Some(limit) if !is_interrupted => End::TimedOut(limit),
                _ => End::Interrupted,
            });
            self.tree.terminate();
        } else if is_due {
            self.kill();
        }
        if signals > 1 && self.phase != Phase::Killing {
            self.kill();
        }
    }

    fn end(&mut self, end: End) {
        self.ended = Some((end, self.started.elapsed()));
        self.phase = Phase::Terminating {
            kill_at: Instant::now() + GRACE,
        };
    }

    fn kill(&mut self) {
        self.tree.kill();
        self.phase = Phase::Killing;
    }
}

struct OutputPipe<'a> {
    /// `None` once it has closed.
    pipe: Option<PipeReader>,
    capture: &'a mut Capture,
    sink: &'a mut dyn Sink,
}

impl OutputPipe<'_> {
    /// Passes on one chunk, and returns its length.
    fn read(&mut self) -> usize {
        match self.pipe.as_ref().map(|pipe| self.capture.read_from(pipe)) {
            Some(Ok(bytes @ [_, ..])) => {
                self.sink.write(bytes);
                return bytes.len();
            }
            Some(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => self.pipe = None,
        }
        0
    }

    /// Takes what is in the pipe now. A process outside the tree may hold it open, so its end is not awaited.
    fn drain(&mut self) {
        let mut taken = 0;
        while taken < MOST_LEFT_IN_PIPE
            && let Some(pipe) = &self.pipe
            && wait_readable([Some(pipe.as_fd())], Some(Instant::now())) == [true]
        {
            taken += self.read();
        }
    }
}
