//! The coding agents, and where each keeps its hooks.

use std::time::Duration;

/// What a hook can be installed into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Cursor,
    /// A pre-commit hook
    Git,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Agent {
    Claude,
    Codex,
    Gemini,
    Cursor,
}

impl Host {
    pub(super) fn agent(self) -> Option<Agent> {
        match self {
            Self::Claude => Some(Agent::Claude),
            Self::Codex => Some(Agent::Codex),
            Self::Gemini => Some(Agent::Gemini),
            Self::Cursor => Some(Agent::Cursor),
            Self::Git => None,
        }
    }
}

impl Agent {
    /// Relative to a repo's root, and to the home folder.
    pub(super) fn settings(self) -> &'static str {
        match self {
            Self::Claude => ".claude/settings.json",
            Self::Codex => ".codex/hooks.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Cursor => ".cursor/hooks.json",
        }
    }

    pub(super) fn skill(self) -> &'static str {
        match self {
            Self::Claude => ".claude/skills/regress/SKILL.md",
            Self::Codex => ".agents/skills/regress/SKILL.md",
            Self::Gemini => ".gemini/skills/regress/SKILL.md",
            Self::Cursor => ".cursor/skills/regress/SKILL.md",
        }
    }

    /// Those of a session's start, and of a stop.
    pub(super) fn events(self) -> [&'static str; 2] {
        match self {
            Self::Claude | Self::Codex => ["SessionStart", "Stop"],
            Self::Gemini => ["SessionStart", "AfterAgent"],
            Self::Cursor => ["sessionStart", "stop"],
        }
    }

    /// What the `timeout` of a hook counts.
    pub(super) fn time_unit(self) -> Duration {
        match self {
            Self::Gemini => Duration::from_millis(1),
            _ => Duration::from_secs(1),
        }
    }

    /// For a hook that sets none. Cursor does not state its own.
    pub(super) fn default_limit(self) -> Duration {
        match self {
            Self::Claude | Self::Codex => Duration::from_secs(600),
            Self::Gemini | Self::Cursor => Duration::from_secs(60),
        }
    }
}
