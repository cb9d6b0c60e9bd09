//! Why a check is not run.

use crate::base::words::mentions;

/// Each reads on from the name of a check.
#[derive(Debug, Clone, PartialEq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Obstacle {
    #[error("needs secrets")]
    Secrets,
    #[error("needs another OS, {0}")]
    System(Os),
    #[error("needs the shell {0}")]
    Shell(String),
    #[error("is the action {0}")]
    Action(String),
    #[error("has an unresolved expression")]
    Expression,
    #[error("needs CI's service containers")]
    Services,
    #[error("needs containers or a cluster")]
    Containers,
    #[error("needs a toolchain that CI installs")]
    Toolchain,
    #[error("needs what an earlier step makes")]
    EarlierStep,
    #[error("installs, publishes or rewrites files")]
    SideEffects,
    #[error("would download its tool")]
    Download,
    #[error("sets up a database")]
    Database,
    #[error("is a benchmark")]
    Benchmark,
    #[error("runs in CI only on request")]
    OptIn,
    #[error("runs in CI only after a merge")]
    AfterMerge,
    #[error("may fail in CI")]
    MayFail,
    #[error("is part of a deployment")]
    Deployment,
    #[error("is not recognized as a check")]
    Unrecognized,
    #[error("is a CI file that is not read")]
    UnreadFile,
    #[error("is left out by --no-e2e")]
    NoE2e,
}

impl Obstacle {
    /// Whether the step is a check of every change, for which only this machine lacks something.
    pub fn is_a_lack(&self) -> bool {
        use Obstacle::*;
        matches!(
            self,
            Secrets
                | System(_)
                | Shell(_)
                | Expression
                | Services
                | Containers
                | Toolchain
                | EarlierStep
                | Download
        )
    }

    /// What it takes to run the check all the same.
    pub fn needs(&self) -> String {
        match self {
            Self::System(system) => return format!("a machine with {system}"),
            Self::Shell(shell) => return format!("the shell {shell}"),
            Self::Action(name) => return format!("CI, or the tool behind {name}"),
            Self::Secrets => "the secrets that CI has",
            Self::Expression => "the values that CI fills in",
            Self::Services => "the services that its job starts in CI",
            Self::Containers => "Docker, or a cluster",
            Self::Toolchain => "the toolchain that CI installs",
            Self::EarlierStep => "the steps before it in its job",
            Self::SideEffects => "your consent: it installs, publishes or rewrites files",
            Self::Download => "its tool installed in the project, or your consent to a download",
            Self::Database => "a database that it may change",
            Self::Benchmark => "time, and an idle machine",
            Self::OptIn => "your consent: CI runs it only on request",
            Self::AfterMerge => "your consent: CI runs it only after a merge",
            Self::MayFail => "nothing, but CI lets it fail",
            Self::Deployment => "your consent: it is part of a deployment",
            Self::Unrecognized => {
                "a look at what it does; a [[check]] in regress.toml then runs it"
            }
            Self::UnreadFile => "its steps as [[check]] tables in regress.toml",
            Self::NoE2e => "a call without --no-e2e",
        }
        .to_owned()
    }
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize,
)]
pub enum Os {
    #[error("Linux")]
    Linux,
    #[error("macOS")]
    Mac,
    #[error("Windows")]
    Windows,
}

impl Os {
    /// The most usual of the systems that `text` names.
    pub fn named_in(text: &str) -> Option<Self> {
        let names = [
            (Self::Linux, "ubuntu linux"),
            (Self::Mac, "macos"),
            (Self::Windows, "windows"),
        ];
        let text = text.to_lowercase();
        names
            .into_iter()
            .find_map(|(system, words)| mentions(&text, words).then_some(system))
    }

    /// Linux is where CI runs what could run anywhere, so it holds nothing back.
    pub fn obstacle(self) -> Option<Obstacle> {
        let is_here = self == Self::Linux
            || (self == Self::Mac && crate::base::platform::SYSTEM_NAME == "Darwin");
        (!is_here).then_some(Obstacle::System(self))
    }
}
