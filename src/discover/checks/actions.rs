//! Steps whose code lies in another repo, and which only their names give away.

use std::path::Path;

use super::{Check, Obstacle, pre_commit};
use crate::base::words::{mentions, name_parts};
use crate::discover::Found;
use crate::model::check_kind::CheckKind;

/// Words in the names of actions that check something, beside those that name a kind.
const CHECKING: &str = "check checks checker gosec cspell codespell typos zizmor analyze analysis audit review scan scanner ci commit \
    trivy gitleaks trufflehog semgrep snyk lychee biome buf validate validation validator";

/// Words in the names of actions that only serve a job.
const SERVING: &str = "checkout setup install toolchain cache upload download artifact login init autobuild reporter report results push auto \
    deploy publish release autofix codecov coveralls comment attest";

/// Actions that wrap a command. It is empty where the action's inputs decide it.
const WRAPPED: &[(&str, &str)] = &[
    ("golangci-lint-action", "golangci-lint run"),
    ("ruff-action", "ruff check"),
    ("psf/black", "black --check ."),
    ("crate-ci/typos", "typos"),
    ("cargo-deny-action", "cargo deny check"),
    ("staticcheck-action", "staticcheck ./..."),
    ("govulncheck-action", "govulncheck ./..."),
    ("actions-codespell", "codespell"),
    ("pre-commit/action", pre_commit::COMMAND),
    ("prek-action", "prek run --all-files"),
    ("docker/build-push-action", ""),
];

/// The step called `label` that uses `action`, if that is a check.
pub fn check(action: &str, label: &str, dir: &Path, file: &Path) -> Option<Check> {
    let name = action.split('@').next().unwrap_or(action);
    let command =
        (WRAPPED.iter()).find_map(|(part, command)| name.contains(part).then_some(*command));
    let kind = CheckKind::of_name(name).or(CheckKind::of_name(label));
    // Another repo's workflow or template may hold anything.
    let holds_steps = name.starts_with('.') || name.ends_with(".yml") || name.ends_with(".yaml");
    let is_named = |part: &String| part.ends_with("lint") || part.ends_with("check");
    let checks = kind.is_some()
        || holds_steps
        || mentions(name, CHECKING)
        || name_parts(name).iter().any(is_named);
    (command.is_some() || (checks && !mentions(name, SERVING))).then(|| {
        let found = Found::new(command.unwrap_or_default(), dir, file);
        let obstacle = Obstacle::Action(name.to_owned());
        Check::new(
            label,
            kind.unwrap_or(CheckKind::Lint),
            found,
            Some(obstacle),
        )
    })
}
