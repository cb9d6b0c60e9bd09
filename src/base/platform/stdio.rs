//! The standard streams, below what `std` offers.

use std::io::{self, ErrorKind};
use std::os::fd::AsFd;
use std::time::Duration;

use nix::sys::termios::{SetArg, Termios, tcgetattr, tcsetattr};

/// How the terminal on stdin was set at one moment.
pub struct TerminalModes(Option<Termios>);

impl TerminalModes {
    pub fn save() -> Self {
        Self(tcgetattr(io::stdin()).ok())
    }

    pub fn restore(self) {
        // The terminal may be gone, and then there is nothing to restore.
        let _ = self
            .0
            .map(|modes| tcsetattr(io::stdin(), SetArg::TCSANOW, &modes));
    }
}

/// Is patient with a pipe that the caller left non-blocking, as Node.js does.
pub fn write_unbuffered(stream: impl AsFd, text: &str) -> io::Result<()> {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        match nix::unistd::write(&stream, rest).map_err(io::Error::from) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => rest = rest.get(written..).unwrap_or_default(),
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                std::thread::sleep(Duration::from_millis(5));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
