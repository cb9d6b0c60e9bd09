//! Python's `doctest`.

use super::Profile;
use crate::runner::Language;

pub const DOCTEST: Profile = Profile {
    valued: "-o --option",
    ..Profile::new(Language::Python, &["doctest"])
};
