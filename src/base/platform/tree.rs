//! A command and every process that descends from it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, PipeReader, Read};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use itertools::Itertools;
use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::{Pid, getpgid};

use super::launch::{CommandInView, Launch};
use super::supervisor::{self, Streams, Supervisor};
use super::{os, wait_readable};

const NUDGE: Duration = Duration::from_millis(100);

/// The processes of one command. Dropping it kills them.
pub struct ProcessTree {
    supervisor: Supervisor,
    line: UnixStream,
    /// The command's process group. Once the command is gone, its number may be another's.
    group: Option<Pid>,
}

pub enum ProcessEvent {
    /// The command itself has ended.
    Exited { status: ExitStatus, leftovers: bool },
    /// The last event. `survivors` are processes that could not be killed.
    Gone {
        survivors: bool,
        /// The last process to end did not exit with 0.
        last_failed: bool,
    },
}

impl ProcessTree {
    /// Starts `command` with no stdin and no terminal. The pipe carries its stdout and stderr, in order.
    pub fn spawn(command: &CommandInView) -> io::Result<(Self, PipeReader)> {
        let (output, writer) = io::pipe()?;
        os::widen_pipe(output.as_fd());
        let (mut line, far_end) = UnixStream::pair()?;
        let nothing = File::open("/dev/null")?;
        let streams = Streams {
            input: nothing.as_fd(),
            output: writer.as_fd(),
            line: far_end.as_fd(),
        };
        let start = || Supervisor::start(&Launch::of(command)?, &streams);
        let supervisor = match &command.connections {
            Some(connections) => connections.watch(start),
            None => start(),
        }?;
        // Or the line would stay open after the supervisor's end.
        drop(far_end);
        // A quick command can stop or kill its parent before that has said a word.
        while wait_readable([Some(line.as_fd())], Some(Instant::now() + NUDGE)) != [true] {
            let _ = kill(Pid::from_raw(supervisor.id()), Signal::SIGCONT);
        }
        let group = match receive(&mut line) {
            Ok(error @ ..0) => {
                supervisor.exit_code();
                return Err(io::Error::from_raw_os_error(-error));
            }
            id => id.ok().map(Pid::from_raw),
        };
        let tree = Self {
            supervisor,
            line,
            group,
        };
        Ok((tree, output))
    }

    /// Readable when [`ProcessTree::next_event`] has something to say.
    pub fn events(&self) -> BorrowedFd<'_> {
        self.line.as_fd()
    }

    pub fn next_event(&mut self) -> ProcessEvent {
        if let (Ok(status), Ok(leftovers)) = (receive(&mut self.line), receive(&mut self.line)) {
            self.group = None;
            return ProcessEvent::Exited {
                status: ExitStatus::from_raw(status),
                leftovers: leftovers != 0,
            };
        }
        let code = self.supervisor.exit_code();
        if code.is_none() {
            // Someone killed the supervisor, so its work is left to us.
            self.signal(&[Signal::SIGKILL]);
        }
        ProcessEvent::Gone {
            survivors: code == Some(supervisor::SURVIVORS),
            last_failed: code != Some(0),
        }
    }

    /// Asks every process to end, and returns their names.
    pub fn terminate(&self) -> Vec<String> {
        // A stopped process acts on TERM only once it is continued.
        self.signal(&[Signal::SIGTERM, Signal::SIGCONT])
    }

    /// Kills every process; [`ProcessEvent::Gone`] follows.
    pub fn kill(&self) {
        let _ = self.line.shutdown(Shutdown::Write);
        let _ = kill(self.root(), Signal::SIGCONT);
        if !os::ADOPTS_ORPHANS {
            self.signal(&[Signal::SIGKILL]);
        }
    }

    fn root(&self) -> Pid {
        Pid::from_raw(self.supervisor.id())
    }

    /// Signals whole groups, which a process cannot slip out of by forking. No group reaches
    /// beyond its session, and each of these sessions began inside the tree.
    fn signal(&self, signals: &[Signal]) -> Vec<String> {
        let members = self.members();
        let groups = members.iter().filter_map(|(id, _)| getpgid(Some(*id)).ok());
        let groups = self.group.into_iter().chain(groups).unique();
        for (group, &signal) in groups
            .filter(|group| *group != self.root())
            .cartesian_product(signals)
        {
            let _ = killpg(group, signal);
        }
        members.into_iter().map(|(_, name)| name).collect()
    }

    fn members(&self) -> Vec<(Pid, String)> {
        let root = self.root().as_raw();
        let mut others = Vec::new();
        os::for_each_process(|process| {
            if process.id != root {
                let name = String::from_utf8_lossy(process.name).into_owned();
                others.push((process.id, process.parent, process.session, name));
            }
        });
        let mut ids = BTreeSet::from([root]);
        let mut members = Vec::new();
        loop {
            let known = members.len();
            others.retain_mut(|(id, parent, session, name)| {
                let belongs = ids.contains(parent) || ids.contains(session);
                if belongs {
                    ids.insert(*id);
                    members.push((Pid::from_raw(*id), std::mem::take(name)));
                }
                !belongs
            });
            if members.len() == known {
                return members;
            }
        }
    }
}

fn receive(line: &mut UnixStream) -> io::Result<i32> {
    let mut bytes = [0; 4];
    line.read_exact(&mut bytes)?;
    Ok(i32::from_ne_bytes(bytes))
}
