//! The variables that a CI line keeps outside CI.

use std::collections::BTreeMap;

use super::local::is_unknown;
use crate::base::shell::Word;
use crate::base::words::mentions;
use crate::model::check_kind::CheckKind;
use crate::runners::Scope;

/// How the names of variables start that tune a tool for CI's machines and logs.
const TUNING: &str = "CARGO_INCREMENTAL CARGO_TERM_ CARGO_PROFILE_ CARGO_REGISTRIES_ CARGO_NET_ CARGO_HOME CARGO_TARGET_ RUSTUP_ \
    RUSTC_WRAPPER SCCACHE_ GRADLE_OPTS MAVEN_OPTS MAVEN_ARGS MAVEN_CLI_OPTS JAVA_OPTS JVM_OPTS SBT_OPTS GOTOOLCHAIN GOPROXY GO111MODULE \
    TOXENV TOX_PARALLEL BUNDLE_JOBS BUNDLE_RETRY BUNDLE_PATH CROSS_ UV_NO_SYNC UV_SYSTEM_PYTHON UV_CACHE_DIR PYTHONUNBUFFERED DOTNET_NOLOGO DOTNET_SKIP_FIRST_TIME_EXPERIENCE HUSKY \
    DOCKER_BUILDKIT COMPOSE_DOCKER_CLI_BUILD";

/// The literal variables of a command: those to show, as shell words, and those that look secret.
pub fn of(
    assignments: &[(String, Word)],
    scope: &Scope,
    kind: CheckKind,
) -> (Vec<String>, BTreeMap<String, String>) {
    let exported = scope
        .variables
        .iter()
        .filter(|variable| variable.exported)
        .map(|variable| (&variable.name, &variable.value));
    let all: BTreeMap<&String, &Word> = exported
        .chain(assignments.iter().map(|(name, value)| (name, value)))
        .collect();
    let (mut shown, mut secrets) = (Vec::new(), BTreeMap::new());
    for (name, value) in all {
        if is_unknown(value) || value.text.is_empty() || only_tunes(name, &value.text, kind) {
            continue;
        }
        if crate::base::secrets::looks_secret(name, &value.text) && !value.expands {
            secrets.insert(name.clone(), value.text.clone());
        } else {
            shown.push(format!("{name}={}", value.raw));
        }
    }
    (shown, secrets)
}

/// Whether a variable has no say in which tests run, or in what they see.
fn only_tunes(name: &str, value: &str, kind: CheckKind) -> bool {
    let only_denies_warnings = || {
        (value.split_whitespace())
            .all(|flag| ["-D", "--deny", "warnings", "-Dwarnings"].contains(&flag))
    };
    TUNING
        .split_whitespace()
        .any(|start| name.starts_with(start))
        || mentions(name, "backtrace color colors clicolor pip telemetry")
        || (kind.is_test()
            && ["RUSTFLAGS", "RUSTDOCFLAGS"].contains(&name)
            && only_denies_warnings())
}
