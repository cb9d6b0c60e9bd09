//! Go's options, each of which has several spellings.

/// The list of every way to write these options: with one dash or two, and with or without `test.`.
macro_rules! spellings {
    ($name:literal) => {
        concat!("-", $name, " --", $name, " -test.", $name, " --test.", $name)
    };
    ($first:literal $($name:literal)+) => {
        concat!(spellings!($first) $(, " ", spellings!($name))+)
    };
}
pub(super) use spellings;

/// The first of the `spellings!` of the option `name`.
pub fn usual_spelling(name: &str) -> String {
    let bare = name.trim_start_matches('-');
    format!("-{}", bare.trim_start_matches("test."))
}

pub const RUN: &str = spellings!("run");
pub const SKIP: &str = spellings!("skip");
pub const COUNT: &str = spellings!("count");
pub const FAILFAST: &str = spellings!("failfast");
pub const TAGS: &str = spellings!("tags");

/// Those that choose tests by name.
pub const NAME_FILTERS: &str = spellings!("run" "skip");

/// Those that decide which packages and files there are.
pub const BUILD: &str = spellings!("C" "tags" "mod" "modfile" "overlay" "race" "msan" "asan");
