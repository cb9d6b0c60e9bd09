//! Ports on the loopback interface.

use std::collections::BTreeSet;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, TcpListener, TcpStream};
use std::sync::Mutex;
use std::time::Duration;

use crate::base::sync::locked;

const CONNECT_LIMIT: Duration = Duration::from_millis(250);
const ATTEMPTS: usize = 100;

/// A slow service has not bound its port yet, so the system may offer that one again.
static HANDED_OUT: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());

pub fn free() -> io::Result<u16> {
    for _ in 0..ATTEMPTS {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        if locked(&HANDED_OUT).insert(port) && !accepts_at(Ipv6Addr::LOCALHOST.into(), port) {
            return Ok(port);
        }
    }
    Err(io::ErrorKind::AddrInUse.into())
}

/// `localhost` means either address, depending on the server.
pub fn accepts(port: u16) -> bool {
    accepts_at(Ipv4Addr::LOCALHOST.into(), port) || accepts_at(Ipv6Addr::LOCALHOST.into(), port)
}

fn accepts_at(address: IpAddr, port: u16) -> bool {
    // With nobody listening, a socket that is given this very port connects to itself.
    TcpStream::connect_timeout(&(address, port).into(), CONNECT_LIMIT)
        .is_ok_and(|stream| stream.local_addr().is_ok_and(|own| own.port() != port))
}
