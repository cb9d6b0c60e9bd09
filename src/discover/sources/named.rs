//! What the names of scripts and targets say. What they run is judged afterwards.

use std::path::Path;

use crate::discover::candidate::Standing;
use crate::discover::{Found, Search};
use crate::error::InputError;
use crate::runner::{mentions, name_parts};

/// Names for the whole suite, the broadest first.
const WHOLE: &[&str] = &[
    "test all",
    "tests all",
    "all tests",
    "test ci",
    "ci test",
    "test",
    "tests",
    "check",
];

const TEST_WORDS: &str = "test tests testonly spec specs unit unittest unittests ci verify validate cov cover coverage e2e integration jest mocha vitest pytest";

/// Runs for a special purpose, or that need more than the repo.
pub const SPECIAL_WORDS: &str = "e2e integration acceptance smoke browser browsers visual docker debug dev watch update ui live remote prod \
    bench benchmark benchmarks perf load stress fuzz mutation miri nightly wasm cross downstream ecosystem example examples release";

/// Proposes those of `names` in `file` that may run tests; `command` gives the command for each.
pub fn propose<'a>(
    search: &mut Search,
    file: &Path,
    names: impl Iterator<Item = &'a str>,
    command: impl Fn(&str) -> String,
) -> Result<(), InputError> {
    let rank = |name: &str| {
        WHOLE
            .iter()
            .position(|whole| *whole == name_parts(name).join(" ").to_lowercase())
    };
    let is_hook =
        |name: &str| name.starts_with("pre") || name.starts_with("post") || name.starts_with('_');
    let (mut whole, mut parts): (Vec<&str>, Vec<&str>) = names
        .filter(|name| {
            !is_hook(name)
                && (rank(name).is_some() || mentions(name, TEST_WORDS))
                && !name.contains(['/', '.'])
        })
        .partition(|name| rank(name).is_some());
    whole.sort_by_key(|name| rank(name));
    parts.sort_by_key(|name| {
        !mentions(name, "test tests unit spec") || mentions(name, "cov cover coverage")
    });

    let root = search.root;
    let found = |name| Found::new(command(name), root, file);
    for name in whole {
        search.propose(found(name), Standing::Named)?;
    }
    let standing = |name| {
        if mentions(name, SPECIAL_WORDS) {
            Standing::Reserve
        } else {
            Standing::Part
        }
    };
    let parts = parts.into_iter().map(|name| (found(name), standing(name)));
    if search
        .candidates
        .iter()
        .any(|candidate| candidate.found.file == file)
    {
        return parts
            .into_iter()
            .try_for_each(|(found, standing)| search.propose(found, standing));
    }
    search.propose_together(vec![parts.collect()])
}
