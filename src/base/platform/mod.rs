//! Processes and signals on Linux and macOS: the only module with `unsafe` or code for one system.
//!
//! A `tree` is a command with all its processes. Its `supervisor` starts it from a `launch`, perhaps in a private `view` of
//! the files. `interrupts` catches our own signals, and `linux` and `macos` hold what differs between the two.

#![allow(unsafe_code)]

mod interrupts;
mod launch;
mod stdio;
mod supervisor;
mod tree;

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod os;

#[cfg_attr(target_os = "macos", path = "macos_connections.rs")]
mod connections;

#[cfg_attr(not(target_os = "linux"), path = "no_view.rs")]
mod view;

use std::os::fd::BorrowedFd;
use std::time::Instant;

pub use connections::Connections;
pub use interrupts::Interrupts;
pub use launch::CommandInView;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
pub use os::{SYSTEM_NAME, clone_folder, open_files};
pub use stdio::{TerminalModes, write_unbuffered};
pub use tree::{ProcessEvent, ProcessTree};
pub use view::View;

pub const SIGKILL: i32 = libc::SIGKILL;

/// Whether a command may reach the servers that it did not start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum OtherServers {
    #[default]
    Allowed,
    Refused,
}

/// One of those that it has connected to.
pub enum Reached {
    #[cfg_attr(not(target_os = "linux"), expect(dead_code))]
    Server(String),
    /// It may have, and the system does not tell.
    Unseen,
}

/// A live process, as the system lists it.
struct Process<'a> {
    id: libc::pid_t,
    parent: libc::pid_t,
    session: libc::pid_t,
    name: &'a [u8],
}

/// Makes a write beyond the limit on file sizes fail, as on a full disk, rather than end the process.
pub fn survive_size_limits() {
    use nix::sys::signal::{SigHandler, Signal, signal};

    // Unlike an ignored signal, a handler is not handed on to the commands that are started.
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing. Should this fail, the signal keeps its usual effect.
    let _ = unsafe { signal(Signal::SIGXFSZ, SigHandler::Handler(carry_on)) };
}

/// `SIGSEGV`, for a signal that the system knows.
pub fn signal_name(number: i32) -> Option<&'static str> {
    nix::sys::signal::Signal::try_from(number)
        .ok()
        .map(|signal| signal.as_str())
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Sleeps until one of `sources` can be read, or until `until`, and says which can. It may wake early.
pub fn wait_readable<const N: usize>(
    sources: [Option<BorrowedFd>; N],
    until: Option<Instant>,
) -> [bool; N] {
    let timeout = until.map_or(PollTimeout::NONE, |until| {
        let left = until.saturating_duration_since(Instant::now());
        PollTimeout::try_from(left.as_micros().div_ceil(1000)).unwrap_or(PollTimeout::MAX)
    });
    let mut polled: Vec<_> = sources
        .iter()
        .flatten()
        .map(|&source| PollFd::new(source, PollFlags::POLLIN))
        .collect();
    if poll(&mut polled, timeout).is_err() {
        return [false; N];
    }
    let mut ready = polled.iter().map(|source| source.any().unwrap_or(true));
    sources.map(|source| source.is_some() && ready.next() == Some(true))
}
