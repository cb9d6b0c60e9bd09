//! Sees, or refuses, a command's connections to servers that it did not start.
//!
//! A seccomp filter hands each `connect` of the command's processes to a thread of ours.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::mem::{offset_of, zeroed};
use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{panic, thread};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::retry_on_intr;

use super::{OtherServers, Reached};
use crate::base::files::real_path;

#[derive(Debug)]
pub struct Connections {
    others: OtherServers,
    may_filter: bool,
    /// What was listening on this machine beforehand.
    ports: HashSet<u16>,
    sockets: HashSet<PathBuf>,
    first_reached: OnceLock<String>,
    /// Once a command has started without the filter: how many TCP connections this machine had opened until then.
    unfiltered_at: OnceLock<Option<String>>,
}

impl Connections {
    /// Under a filter no process can raise its rights, as `sudo` does.
    pub fn new(others: OtherServers, may_filter: bool) -> Self {
        const TCP_LISTENS: &str = "0A";
        let port = |row: &Vec<String>| {
            let (_, port) = row.get(1)?.rsplit_once(':')?;
            (row.get(3)? == TCP_LISTENS).then_some(u16::from_str_radix(port, 16).ok()?)
        };
        let path = |row: &Vec<String>| Some(real_path(Path::new(&row.get(7..)?.join(" "))));
        Self {
            others,
            may_filter,
            ports: (table("tcp").iter().chain(&table("tcp6")).filter_map(port)).collect(),
            sockets: table("unix").iter().filter_map(path).collect(),
            first_reached: OnceLock::new(),
            unfiltered_at: OnceLock::new(),
        }
    }

    /// The words to put before a command.
    pub fn launcher(&self) -> Vec<OsString> {
        Vec::new()
    }

    /// Calls `spawn` so that the processes which it starts are watched.
    pub fn watch<T: Send>(self: &Arc<Self>, spawn: impl FnOnce() -> T + Send) -> T {
        // A filter cannot be taken off again, so it gets a thread of its own.
        let on_own_thread = || {
            let (sender, filter) = std::sync::mpsc::channel();
            let own = Arc::clone(self);
            let answers =
                thread::Builder::new().spawn(move || filter.recv().map(|it| own.answer(&it)));
            match (self.may_filter && answers.is_ok())
                .then(filter_this_thread)
                .flatten()
            {
                Some(filter) => drop(sender.send(filter)),
                None => drop(self.unfiltered_at.set(tcp_connections_opened())),
            }
            spawn()
        };
        thread::scope(|scope| scope.spawn(on_own_thread).join())
            .unwrap_or_else(|it| panic::resume_unwind(it))
    }

    pub fn reached(&self) -> Option<Reached> {
        let may_have =
            |before: &Option<String>| before.is_none() || *before != tcp_connections_opened();
        (self.first_reached.get().cloned().map(Reached::Server)).or(self
            .unfiltered_at
            .get()
            .is_some_and(may_have)
            .then_some(Reached::Unseen))
    }

    /// Returns when the last process under `filter` has ended.
    fn answer(&self, filter: &OwnedFd) {
        let has_call = || {
            let mut watched = [PollFd::new(filter, PollFlags::IN)];
            retry_on_intr(|| poll(&mut watched, None)).is_ok()
                && watched[0].revents().contains(PollFlags::IN)
        };
        while has_call() {
            // SAFETY: all zeros is a valid value of both, and the kernel demands it of the first.
            let (mut call, mut reply): (libc::seccomp_notif, libc::seccomp_notif_resp) =
                unsafe { (zeroed(), zeroed()) };
            // SAFETY: the request writes one `seccomp_notif`. It fails if the caller has died meanwhile.
            if unsafe {
                libc::ioctl(
                    filter.as_raw_fd(),
                    libc::SECCOMP_IOCTL_NOTIF_RECV,
                    &mut call,
                )
            } != 0
            {
                continue;
            }
            reply.id = call.id;
            match (self.other_server(&call), self.others) {
                (Some(_), OtherServers::Refused) => reply.error = -libc::ECONNREFUSED,
                (server, _) => {
                    server.map(|name| self.first_reached.set(name));
                    reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
                }
            }
            // SAFETY: the request reads one `seccomp_notif_resp`.
            unsafe { libc::ioctl(filter.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) };
        }
    }

    /// What `call` connects to, unless the command has started that itself.
    fn other_server(&self, call: &libc::seccomp_notif) -> Option<String> {
        let [_, pointer, length, ..] = call.data.args;
        let mut bytes = vec![0; (length as usize).min(size_of::<libc::sockaddr_storage>())];
        let memory = File::open(format!("/proc/{}/mem", call.pid));
        if memory
            .and_then(|it| it.read_exact_at(&mut bytes, pointer))
            .is_err()
        {
            return Some("an address that could not be read".to_owned());
        }
        let (family, rest) = bytes.split_first_chunk()?;
        let ip = match i32::from(u16::from_ne_bytes(*family)) {
            libc::AF_INET => IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?),
            libc::AF_INET6 => IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?).to_canonical(),
            libc::AF_UNIX => {
                let name = rest
                    .split(|byte| *byte == 0)
                    .next()
                    .filter(|it| !it.is_empty())?;
                let path = real_path(
                    &Path::new(&format!("/proc/{}/cwd", call.pid)).join(OsStr::from_bytes(name)),
                );
                return self
                    .sockets
                    .contains(&path)
                    .then(|| path.display().to_string());
            }
            _ => return None,
        };
        let address = SocketAddr::new(ip, u16::from_be_bytes(*rest.first_chunk()?));
        // Only an address of this machine can be bound.
        let is_elsewhere = || !ip.is_loopback() && UdpSocket::bind((ip, 0)).is_err();
        (self.ports.contains(&address.port()) || is_elsewhere()).then(|| address.to_string())
    }
}

/// The descriptor on which the `connect`s of this thread, and of all that it starts, arrive.
fn filter_this_thread() -> Option<OwnedFd> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W};
    let step = |code: u32, k: u32, jf| libc::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let mut steps = [
        step(
            BPF_LD | BPF_W | BPF_ABS,
            offset_of!(libc::seccomp_data, nr) as u32,
            0,
        ),
        step(BPF_JMP | BPF_JEQ | BPF_K, libc::SYS_connect as u32, 1),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_USER_NOTIF, 0),
        step(BPF_RET | BPF_K, libc::SECCOMP_RET_ALLOW, 0),
    ];
    let program = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    // The last flag does nothing here, but kernels that are too old to let a call go on refuse it.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
        | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
        | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    rustix::thread::set_no_new_privs(true).ok()?;
    // SAFETY: `program` and its steps outlive the call, whose result is a new descriptor or an error.
    unsafe {
        let filter = libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            flags,
            &program,
        );
        (filter >= 0).then(|| OwnedFd::from_raw_fd(filter as RawFd))
    }
}

fn tcp_connections_opened() -> Option<String> {
    let mut rows = table("snmp")
        .into_iter()
        .filter(|row| row.first().is_some_and(|it| it == "Tcp:"));
    let column = rows.next()?.iter().position(|name| name == "ActiveOpens")?;
    rows.next()?.into_iter().nth(column)
}

fn table(name: &str) -> Vec<Vec<String>> {
    let bytes = fs::read(Path::new("/proc/net").join(name)).unwrap_or_default();
    let words = |line: &str| line.split_whitespace().map(str::to_owned).collect();
    String::from_utf8_lossy(&bytes).lines().map(words).collect()
}
