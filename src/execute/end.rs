//! How a command ended, and the words for that.

use std::fmt;
use std::time::Duration;

use crate::base::platform;

/// How a command ended. Only `Exited(0)` can be a PASS.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    /// Its timeout or the call's deadline ran out after this long.
    TimedOut(Duration),
    FailedToStart(String),
    /// A service that `regress` started for it failed, as this sentence says.
    ServiceFailed(String),
    /// A part of a divided run is missing, as this sentence says.
    Incomplete(String),
    /// Ended by a signal to `regress`; it gets no block.
    Interrupted,
}

impl End {
    /// Whether the command came to an end of its own.
    pub fn is_exit(&self) -> bool {
        matches!(self, Self::Exited(_))
    }

    pub fn exit_code(&self) -> Option<i32> {
        match self {
            Self::Exited(code) => Some(*code),
            _ => None,
        }
    }

    /// What ended it, if it did not exit.
    pub fn cause(&self) -> Option<String> {
        Some(match self {
            Self::Exited(_) => return None,
            Self::Signalled(signal) => format!("killed by {}", signal_name(*signal)),
            Self::TimedOut(limit) => format!("timed out after {}", rounded(*limit)),
            Self::FailedToStart(cause) => format!("failed to start: {cause}"),
            Self::ServiceFailed(cause) | Self::Incomplete(cause) => cause.clone(),
            Self::Interrupted => "interrupted".to_owned(),
        })
    }
}

/// Completes a sentence that starts with the command.
impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = self.cause().unwrap_or_default();
        match self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signalled(_) | Self::Interrupted => write!(f, "was {cause}"),
            Self::ServiceFailed(_) | Self::Incomplete(_) => write!(f, "failed: {cause}"),
            Self::TimedOut(_) | Self::FailedToStart(_) => f.write_str(&cause),
        }
    }
}

/// `signal 9 (SIGKILL)`.
pub fn signal_name(number: i32) -> String {
    match platform::signal_name(number) {
        Some(name) => format!("signal {number} ({name})"),
        None => format!("signal {number}"),
    }
}

fn rounded(duration: Duration) -> humantime::FormattedDuration {
    humantime::format_duration(match duration.as_secs() {
        0..10 => Duration::from_millis((duration.as_millis() as u64 + 5) / 10 * 10),
        _ => Duration::from_secs(
            duration
                .saturating_add(Duration::from_millis(500))
                .as_secs(),
        ),
    })
}
