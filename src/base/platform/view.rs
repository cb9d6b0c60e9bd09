//! A private view of the file system, in which overlays keep what commands write from the folders beneath.
//!
//! It is a mount namespace that only our descriptors keep alive, so nothing of it outlives `regress`.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use rustix::fs::{CWD, FileType, Mode, OFlags, mknodat, open, stat};
use rustix::io::Errno;
use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{
    Signal, getegid, geteuid, getpid, kill_process, set_parent_process_death_signal,
};
use rustix::thread::{UnshareFlags, move_into_link_name_space, unshare_unsafe};

use super::supervisor::fork_to;

#[derive(Debug)]
pub struct View {
    /// `None` for a user who may mount as it is.
    user: Option<File>,
    mounts: File,
    /// Holds the layers.
    folder: PathBuf,
    layers: AtomicUsize,
    covered: Mutex<Vec<PathBuf>>,
}

impl View {
    /// An error if this system gives no such view. What is written in it goes to the new `folder`.
    pub fn new(folder: PathBuf) -> io::Result<Self> {
        // A /proc of another PID namespace would show some other process's namespaces.
        if fs::read_link("/proc/self")? != Path::new(&process::id().to_string()) {
            return Err(ErrorKind::Unsupported.into());
        }
        let (user, mounts) = namespaces(false).or_else(|_| namespaces(true))?;
        let view = Self {
            user,
            mounts,
            folder,
            layers: AtomicUsize::new(0),
            covered: Mutex::default(),
        };
        let trial = view.folder.join("trial");
        fs::create_dir_all(&trial)?;
        view.cover(&trial)?;
        Ok(view)
    }

    /// Keeps writes from `folder`, which has no link in its path.
    pub fn cover(&self, folder: &Path) -> io::Result<()> {
        self.cover_with(folder, |_| Ok(()))
    }

    /// [`View::cover`], with differences as for [`View::lay_over`] unless it is covered already.
    pub fn cover_with(
        &self,
        folder: &Path,
        amend: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut covered = self.covered.lock().unwrap_or_else(PoisonError::into_inner);
        if !covered.iter().any(|outer| folder.starts_with(outer)) {
            self.lay_over(folder, folder, amend)?;
            covered.push(folder.to_owned());
        }
        Ok(())
    }

    /// Shows `original` at the folder `place`, with the differences that `amend` writes to the folder that it gets.
    pub fn lay_over<T>(
        &self,
        original: &Path,
        place: &Path,
        amend: impl FnOnce(&Path) -> io::Result<T>,
    ) -> io::Result<T> {
        let found = fs::metadata(original)?;
        // In a user namespace, files of other owners could not be changed at all.
        let is_own = (found.uid(), found.gid()) == (geteuid().as_raw(), getegid().as_raw());
        if !found.is_dir()
            || (self.user.is_some() && !is_own)
            || self.folder.starts_with(original)
            || holds_mount(original)?
        {
            return Err(ErrorKind::Unsupported.into());
        }
        let number = self.layers.fetch_add(1, Ordering::Relaxed);
        let [upper, work] =
            ["upper", "work"].map(|name| self.folder.join(format!("{name}-{number}")));
        fs::create_dir(&upper)?;
        fs::create_dir(&work)?;
        let amended = amend(&upper)?;
        fs::set_permissions(&upper, found.permissions())?;

        // Without `volatile`, the end of the view would wait for the whole disk to be synced.
        let mut options = match self.user {
            Some(_) => b"volatile,userxattr".to_vec(),
            None => b"volatile,redirect_dir=on,index=off".to_vec(),
        };
        for (name, path) in [("lower", original), ("upper", &upper), ("work", &work)] {
            options.extend(format!(",{name}dir=").bytes());
            for &byte in path.as_os_str().as_bytes() {
                options.extend(b",:\\".contains(&byte).then_some(b'\\'));
                options.push(byte);
            }
        }
        let options = CString::new(options)?;
        let place = CString::new(place.as_os_str().as_bytes())?;
        in_child(|| {
            self.enter()?;
            mount(
                c"overlay",
                &*place,
                c"overlay",
                MountFlags::empty(),
                &*options,
            )
        })?;
        Ok(amended)
    }

    /// Takes the entry at `path`, in the folder that `amend` gets, out of the overlay.
    pub fn hide(path: &Path) -> io::Result<()> {
        Ok(mknodat(
            CWD,
            path,
            FileType::CharacterDevice,
            Mode::empty(),
            0,
        )?)
    }

    /// Moves this process, which must have one thread, into the view. It does not allocate.
    pub(super) fn enter(&self) -> Result<(), Errno> {
        let root = || stat(c"/").map(|root| (root.st_dev, root.st_ino));
        let before = root()?;
        for namespace in self.user.iter().chain([&self.mounts]) {
            move_into_link_name_space(namespace.as_fd(), None)?;
        }
        // Entering a namespace leaves a chroot.
        (root()? == before).then_some(()).ok_or(Errno::NOTSUP)
    }
}

/// A new mount namespace, and with `needs_user` the user namespace that owns it, in which the user keeps its IDs.
fn namespaces(needs_user: bool) -> io::Result<(Option<File>, File)> {
    let [users, groups] = [geteuid().as_raw(), getegid().as_raw()].map(|id| format!("{id} {id} 1"));
    let maps = [
        (c"/proc/self/setgroups", "deny"),
        (c"/proc/self/uid_map", &users),
        (c"/proc/self/gid_map", &groups),
    ];
    let stopped = in_child(|| {
        let mut new = UnshareFlags::NEWNS;
        new.set(UnshareFlags::NEWUSER, needs_user);
        // SAFETY: the table of descriptors is not among what is unshared.
        unsafe { unshare_unsafe(new) }?;
        for (file, text) in maps.iter().filter(|_| needs_user) {
            rustix::io::write(open(*file, OFlags::WRONLY, Mode::empty())?, text.as_bytes())?;
        }
        // Else the overlays would appear outside the view too.
        mount_change(
            c"/",
            MountPropagationFlags::REC | MountPropagationFlags::DOWNSTREAM,
        )?;
        set_parent_process_death_signal(Some(Signal::KILL))?;
        kill_process(getpid(), Signal::STOP)
    })?;
    let child = stopped.ok_or(ErrorKind::Unsupported)?;
    let open = |kind: &str| File::open(format!("/proc/{child}/ns/{kind}"));
    let (user, mounts) = (needs_user.then(|| open("user")), open("mnt"));
    nix::sys::signal::kill(child, nix::sys::signal::SIGKILL)?;
    wait(child)?;
    Ok((user.transpose()?, mounts?))
}

/// Does `step`, which must not allocate, lock or panic, in a fork. Returns the fork's ID if it has stopped itself.
fn in_child(step: impl FnOnce() -> Result<(), Errno>) -> io::Result<Option<Pid>> {
    // SAFETY: `step` keeps to the rule above.
    let child = unsafe { fork_to(|| step().map_or_else(Errno::raw_os_error, |()| 0)) }?;
    match wait(child)? {
        WaitStatus::Stopped(child, _) => Ok(Some(child)),
        WaitStatus::Exited(_, 0) => Ok(None),
        WaitStatus::Exited(_, error) => Err(io::Error::from_raw_os_error(error)),
        _ => Err(ErrorKind::Interrupted.into()),
    }
}

fn wait(child: Pid) -> nix::Result<WaitStatus> {
    loop {
        match waitpid(child, Some(WaitPidFlag::WUNTRACED)) {
            Err(nix::errno::Errno::EINTR) => {}
            ended => return ended,
        }
    }
}

/// Whether something is mounted below `folder`, which an overlay would hide.
fn holds_mount(folder: &Path) -> io::Result<bool> {
    let mut written = format!("{}/", folder.display());
    for special in ['\\', ' ', '\t', '\n'] {
        written = written.replace(special, &format!("\\{:03o}", u32::from(special)));
    }
    let table = fs::read("/proc/self/mountinfo")?;
    let table = String::from_utf8_lossy(&table);
    let mut places = table.lines().filter_map(|line| line.split(' ').nth(4));
    Ok(places.any(|place| place.starts_with(&written)))
}
