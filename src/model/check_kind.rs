//! The kinds of gate that a repo has, and the names that stand for each.

use derive_more::Display;
use serde::{Deserialize, Serialize};

use crate::base::words::mentions;

/// What a run checks. `--checks` keeps this order, unless a check needs a build.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display,
)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[display(rename_all = "lowercase")]
pub enum CheckKind {
    Format,
    Lint,
    TypeCheck,
    Build,
    #[default]
    Test,
    E2e,
}

/// The words by which a name or a path tells of end-to-end tests.
pub const END_TO_END: &str = "e2e playwright cypress";

/// The first kind with a word in a name is that name's.
const WORDS: &[(CheckKind, &str)] = &[
    (
        CheckKind::Lint,
        "lint lints linter linting clippy vet eslint",
    ),
    (
        CheckKind::Format,
        "format formatting fmt prettier rustfmt gofmt",
    ),
    (
        CheckKind::TypeCheck,
        "typecheck typechecks type types typing typings tsc mypy pyright",
    ),
    (CheckKind::E2e, END_TO_END),
    (CheckKind::Test, "test tests integration"),
    (CheckKind::Build, "build compile"),
];

impl CheckKind {
    pub const ALL: [Self; 6] = [
        Self::Format,
        Self::Lint,
        Self::TypeCheck,
        Self::Build,
        Self::Test,
        Self::E2e,
    ];

    pub fn is_test(self) -> bool {
        self >= Self::Test
    }

    /// What the name of a script, target or step promises.
    pub fn of_name(name: &str) -> Option<Self> {
        let named = WORDS.iter().find(|(_, words)| mentions(name, words));
        named.map(|(kind, _)| *kind)
    }
}
