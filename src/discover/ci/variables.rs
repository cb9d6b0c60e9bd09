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

const DATABASES: &str = "db database postgres mysql mongo mongodb sqlite";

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
    // In CI that file is new. Here it may be the developer's own, which the tests would empty.
    let has_database_file = all.iter().any(|(name, value)| {
        may_name_own_database(name, &value.text)
            && mentions(&value.text, "sqlite sqlite3 db")
            && !value.text.contains('@')
    });
    for (name, value) in all {
        if kind.is_test() && has_database_file && mentions(name, DATABASES) {
            continue;
        }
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

/// Whether a variable gives the place of a database that is not seen to be only for tests.
pub fn may_name_own_database(name: &str, value: &str) -> bool {
    mentions(name, DATABASES)
        && (mentions(name, "url uri dsn path file name") || name.ends_with("DATABASE"))
        && !value.is_empty()
        && !mentions(
            &format!("{name} {value}"),
            "test tests testing testdb memory tmp",
        )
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
