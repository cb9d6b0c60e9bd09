//! How the values of a plan are spelled. Other programs match these words.

use std::fmt::{self, Display, Formatter};

use super::{CommandSource, Mode, NotRun, NotRunReason, Subject, Unmapped, UnmappedReason};
use crate::project::config;
use crate::project::strategy::{self, Restriction};

impl Display for Mode {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => "Full suite",
            Self::Scoped => "Scoped",
        })
    }
}

impl Display for CommandSource {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::CommandOption => f.write_str("--command"),
            Self::Prompt => f.write_str("prompt"),
            Self::Strategy => f.write_str(strategy::PATH),
            Self::Config => f.write_str(config::FILE_NAME),
            Self::Discovered(file) => file.display().fmt(f),
        }
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{}: {}", self.repo, location.display()),
            None => f.write_str(&self.repo),
        }
    }
}

impl Display for NotRun {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} — {}", self.subject, self.reason)
    }
}

impl Display for NotRunReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTests => f.write_str("no tests in repo"),
            Self::Restricted(Restriction::CiOnly) => f.write_str("ci-only"),
            Self::Restricted(Restriction::Slow) => f.write_str("slow"),
            Self::Restricted(Restriction::Flaky) => f.write_str("flaky"),
            Self::EnvVarUnset(name) => write!(f, "env var {name} unset"),
            Self::ServiceUnavailable(service) => write!(f, "{service} unavailable"),
            Self::RunDirectoryUnavailable => f.write_str("run directory unavailable"),
            Self::NoCommand => f.write_str("no full-suite command found"),
            Self::RepoNotFound => f.write_str("repo not found"),
            Self::Interrupted => f.write_str("interrupted"),
            Self::SuiteLeftOut { description, .. } => f.write_str(description),
            Self::NoTestExecuted => f.write_str("no test executed"),
            Self::TestsDropped(text) | Self::Finding(text) => f.write_str(text),
            Self::UnrecognizedArgument => f.write_str("unrecognized"),
            Self::Check {
                name,
                obstacle,
                command,
            } => {
                write!(f, "{name} {obstacle}")?;
                command
                    .iter()
                    .try_for_each(|command| write!(f, " (by hand: {command})"))
            }
        }
    }
}

impl Display for Unmapped {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} — {}", self.token, self.reason)
    }
}

impl Display for UnmappedReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::RepoNotFound => "repo not found",
            Self::NoStrategy => "no test strategy",
            Self::UnrecognizedRepo => "unrecognized repo",
            Self::Unrecognized => "unrecognized",
            Self::NoTestsMapped => "no tests mapped",
            Self::MappingUnresolved => "mapping unresolved",
            Self::FilesRefused => "matched files can't be passed to the runner",
            Self::EmbeddedRefused => "embedded tests cannot be selected",
        })
    }
}

impl Display for super::TestType {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}
