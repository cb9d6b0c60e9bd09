//! Refuses a command's connections to servers that it did not start. macOS cannot show them.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use super::{OtherServers, Reached};
use crate::base::files::real_path;

#[derive(Debug)]
pub struct Connections {
    /// For `sandbox-exec`, in which the last rule that matches wins.
    profile: Option<String>,
}

impl Connections {
    pub fn new(others: OtherServers, _may_filter: bool) -> Self {
        const START: &str = r#"(version 1)(allow default)(deny network-outbound (remote ip))(allow network-outbound (remote ip "localhost:*"))"#;
        let rule = |line: &str| {
            let server = match Vec::from_iter(line.split_whitespace())[..] {
                [_, _, _, local, _, "LISTEN"] => {
                    format!("ip \"localhost:{}\"", local.rsplit('.').next()?)
                }
                [_, "stream", .., path] if path.starts_with('/') => format!(
                    "unix-socket (path-literal {:?})",
                    real_path(Path::new(path))
                ),
                _ => return None,
            };
            Some(format!("(deny network-outbound (remote {server}))"))
        };
        let profile = || {
            let sockets = Command::new("/usr/sbin/netstat").arg("-an").output().ok()?;
            let rules: String = String::from_utf8_lossy(&sockets.stdout)
                .lines()
                .filter_map(rule)
                .collect();
            sockets.status.success().then(|| format!("{START}{rules}"))
        };
        Self {
            profile: (others == OtherServers::Refused).then(profile).flatten(),
        }
    }

    /// The words to put before a command.
    pub fn launcher(&self) -> Vec<OsString> {
        let words = self
            .profile
            .iter()
            .flat_map(|profile| ["/usr/bin/sandbox-exec", "-p", profile]);
        words.map(OsString::from).collect()
    }

    pub fn watch<T: Send>(self: &Arc<Self>, spawn: impl FnOnce() -> T + Send) -> T {
        spawn()
    }

    pub fn reached(&self) -> Option<Reached> {
        self.profile.is_none().then_some(Reached::Unseen)
    }
}
