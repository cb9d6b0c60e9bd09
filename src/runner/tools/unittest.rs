//! Python's `unittest`.

use super::{Profile, Runner};
use crate::runner::arguments::Arguments;
use crate::runner::{Call, Language, Selection};

#[derive(Debug)]
pub struct Unittest;

const PROFILE: Profile = Profile {
    valued: "-s --start-directory -p --pattern -t --top-level-directory -k --durations",
    filters: "-k",
    variants: "-p --pattern",
    summaries: &["Ran {} test"],
    ..Profile::new(Language::Python, &["unittest"])
};

impl Runner for Unittest {
    fn profile(&self) -> &Profile {
        &PROFILE
    }

    fn selection(&self, call: &Call, arguments: &Arguments) -> Selection {
        let operands = arguments
            .operands()
            .map(|word| word.text.as_str())
            .filter(|word| *word != "discover");
        let path = |name: &str| {
            if name.contains('/') || name.ends_with(".py") || name == "." {
                name.to_owned()
            } else {
                name.replace('.', "/")
            }
        };
        let paths = operands
            .chain(arguments.values("-s --start-directory"))
            .map(|name| call.scope.path(path(name)));
        Selection {
            paths: paths.collect(),
            ..PROFILE.selection_by_options(call, arguments)
        }
    }
}
