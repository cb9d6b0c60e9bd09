//! Runs a command as a person would: on a terminal of its own.

use std::fs::File;
use std::io::{
    Read, Write, {self},
};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{
    JoinHandle, {self},
};

use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::pty::{Winsize, openpty};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use nix::unistd::{Pid, setsid};

use super::{Dir, Ran, wait_until};

pub const DOWN: &str = "\x1b[B";
pub const ENTER: &str = "\r";
pub const CTRL_C: &str = "\x03";

pub struct Terminal {
    dir: Dir,
    child: Child,
    keyboard: File,
    screen: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Dir {
    /// `regress` with stdin and stderr on its controlling terminal, and stdout on a pipe.
    pub fn on_terminal(&self, args: &[&str]) -> Terminal {
        Terminal::start(self, self.command(args))
    }
}

impl Terminal {
    #[expect(unsafe_code, reason = "only the child can take a controlling terminal")]
    pub fn start(dir: &Dir, mut command: Command) -> Self {
        let size = Winsize {
            ws_row: 40,
            ws_col: 120,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        let pty = openpty(&size, None).unwrap();
        for end in [&pty.master, &pty.slave] {
            fcntl(end, FcntlArg::F_SETFD(FdFlag::FD_CLOEXEC)).unwrap();
        }
        command
            .env("TERM", "xterm")
            .stdin(pty.slave.try_clone().unwrap())
            .stdout(Stdio::piped())
            .stderr(pty.slave);
        // SAFETY: between fork and exec the child makes two system calls and allocates nothing.
        unsafe {
            command.pre_exec(|| {
                setsid()?;
                match libc::ioctl(0, libc::TIOCSCTTY as _, 0) {
                    0 => Ok(()),
                    _ => Err(io::Error::last_os_error()),
                }
            });
        }
        let keyboard = File::from(pty.master);
        let screen = Arc::new(Mutex::new(Vec::new()));
        let (mut display, shown) = (keyboard.try_clone().unwrap(), Arc::clone(&screen));
        let reader = thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = display.read(&mut buffer) {
                shown.lock().unwrap().extend(&buffer[..length]);
            }
        });
        Self {
            dir: dir.clone(),
            child: command.spawn().unwrap(),
            keyboard,
            screen,
            reader,
        }
    }

    /// Waits until `text` has been shown.
    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        wait_until(&format!("the terminal shows {text:?}"), || {
            String::from_utf8_lossy(&self.screen.lock().unwrap()).contains(text)
        });
        self
    }

    pub fn types(&self, keys: &str) -> &Self {
        (&self.keyboard).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits until a menu reads single keys.
    pub fn awaits_key(&self) -> &Self {
        wait_until("a key is awaited", || !echoes(&self.keyboard));
        self
    }

    pub fn signal(&self, signal: Signal) {
        kill(Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    /// Waits for the end, and checks that the terminal is left usable. `stderr` is all that it was sent.
    #[track_caller]
    pub fn finish(mut self) -> Ran {
        wait_until("the command ends", || {
            self.child.try_wait().unwrap().is_some()
        });
        let output = self.child.wait_with_output().unwrap();
        self.reader.join().unwrap();
        let stderr = self.screen.lock().unwrap().clone();
        let ran = self.dir.ran(Output { stderr, ..output });
        assert!(echoes(&self.keyboard), "the terminal is left raw\n{ran}");
        let (hidden, shown) = (ran.stderr.rfind("\x1b[?25l"), ran.stderr.rfind("\x1b[?25h"));
        assert!(hidden <= shown, "the cursor is left hidden\n{ran}");
        ran
    }
}

fn echoes(terminal: &File) -> bool {
    tcgetattr(terminal)
        .unwrap()
        .local_flags
        .contains(LocalFlags::ECHO)
}
