//! A command in the form that the system takes, so that it can be started without allocating.

use std::collections::HashMap;
use std::ffi::{CString, OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, io, mem, ptr};

use itertools::Itertools;
use libc::{c_char, c_int, c_short};
use nix::sys::signal::SigSet;
use rustix::fs::{Access, access};
use rustix::io::Errno;
use rustix::process::{Pid, chdir};

use super::{Connections, View};

/// A command, and the private view of the files in which it runs, if any.
pub struct CommandInView {
    pub command: Command,
    pub view: Option<Arc<View>>,
    /// What watches its connections.
    pub connections: Option<Arc<Connections>>,
}

pub struct Launch {
    view: Option<Arc<View>>,
    program: CString,
    arguments: Strings,
    variables: Strings,
    dir: CString,
    attributes: Attributes,
}

impl Launch {
    /// Of `command` it takes the program, the arguments, the folder and the changes to the variables.
    pub fn of(
        CommandInView {
            command,
            view,
            connections,
        }: &CommandInView,
    ) -> io::Result<Self> {
        let dir = command.get_current_dir().unwrap_or(Path::new("."));
        let changes: HashMap<_, _> = command.get_envs().collect();
        let set =
            (command.get_envs()).filter_map(|(name, value)| Some((name.into(), value?.into())));
        let variables: Vec<(OsString, OsString)> = env::vars_os()
            .filter(|(name, _)| !changes.contains_key(&**name))
            .chain(set)
            .collect();
        let search_path = variables.iter().find(|(name, _)| name == "PATH");
        let launcher = Vec::from_iter(connections.iter().flat_map(|it| it.launcher()));
        let name = launcher.first().map_or(command.get_program(), |it| it);
        let program = locate(name, search_path.map(|(_, value)| &**value), dir)?;
        let assignment =
            |(name, value): &(OsString, OsString)| [name.as_bytes(), value.as_bytes()].join(&b'=');
        let launcher = launcher.iter().map(OsString::as_os_str);
        let arguments = (launcher.chain([command.get_program()])).chain(command.get_args());
        Ok(Self {
            view: view.clone(),
            program: CString::new(program.into_os_string().into_vec())?,
            arguments: Strings::new(arguments.map(|word| word.as_bytes().to_vec()))?,
            variables: Strings::new(variables.iter().map(assignment))?,
            dir: CString::new(dir.as_os_str().as_bytes())?,
            attributes: Attributes::new()?,
        })
    }

    /// Moves this process to the command's view and folder, and starts the command with this process's streams.
    pub fn start(&self) -> Result<Pid, Errno> {
        self.view.as_deref().map_or(Ok(()), View::enter)?;
        chdir(self.dir.as_c_str())?;
        let mut id = 0;
        // SAFETY: every pointer outlives the call, and both lists end with a null pointer.
        let error = unsafe {
            libc::posix_spawn(
                &mut id,
                self.program.as_ptr(),
                ptr::null(),
                &self.attributes.0,
                self.arguments.pointers.as_ptr(),
                self.variables.pointers.as_ptr(),
            )
        };
        match error {
            0 => Pid::from_raw(id).ok_or(Errno::CHILD),
            _ => Err(Errno::from_raw_os_error(error)),
        }
    }
}

/// The program's path as seen from `dir`. `posix_spawnp` would search our own `PATH`, not the command's.
fn locate(name: &OsStr, search_path: Option<&OsStr>, dir: &Path) -> io::Result<PathBuf> {
    if name.as_bytes().contains(&b'/') {
        return Ok(name.into());
    }
    let is_program = |path: PathBuf| access(&path, Access::EXEC_OK).is_ok() && path.is_file();
    (search_path.into_iter().flat_map(env::split_paths))
        .map(|folder| folder.join(name))
        .find(|path| is_program(dir.join(path)))
        .ok_or_else(|| Errno::NOENT.into())
}

/// A list of C strings that ends with a null pointer.
struct Strings {
    pointers: Vec<*mut c_char>,
    _strings: Vec<CString>,
}

impl Strings {
    fn new(strings: impl Iterator<Item = Vec<u8>>) -> io::Result<Self> {
        let strings: Vec<_> = strings.map(CString::new).try_collect()?;
        let pointers = strings.iter().map(|string| string.as_ptr().cast_mut());
        Ok(Self {
            pointers: pointers.chain([ptr::null_mut()]).collect(),
            _strings: strings,
        })
    }
}

/// A process group of its own, and no signal blocked or ignored.
struct Attributes(libc::posix_spawnattr_t);

impl Attributes {
    fn new() -> io::Result<Self> {
        const FLAGS: c_int = libc::POSIX_SPAWN_SETPGROUP
            | libc::POSIX_SPAWN_SETSIGMASK
            | libc::POSIX_SPAWN_SETSIGDEF;
        let check = |error| match error {
            0 => Ok(()),
            _ => Err(io::Error::from_raw_os_error(error)),
        };
        // SAFETY: the attributes are initialised before they are used, and every pointer outlives its call.
        unsafe {
            let mut raw = mem::zeroed();
            check(libc::posix_spawnattr_init(&mut raw))?;
            let mut attributes = Self(raw);
            let raw = &mut attributes.0;
            check(libc::posix_spawnattr_setflags(raw, FLAGS as c_short))?;
            check(libc::posix_spawnattr_setsigmask(
                raw,
                SigSet::empty().as_ref(),
            ))?;
            check(libc::posix_spawnattr_setsigdefault(
                raw,
                SigSet::all().as_ref(),
            ))?;
            Ok(attributes)
        }
    }
}

impl Drop for Attributes {
    fn drop(&mut self) {
        // SAFETY: they were initialised, and are not used again.
        unsafe { libc::posix_spawnattr_destroy(&mut self.0) };
    }
}
