//! `regress list` and `regress map`, apart from `map trace`: reading the test map, and keeping it by hand.
//!
//! `inspect` only reads: `list`, `show` and `check`. `decide` writes down the user's word: `link`, `reject` and
//! `stamp`. `subject` finds the token and the files that were typed.

mod decide;
mod inspect;
mod subject;

pub use decide::{LinkRequest, Linked, Rejected, Stamped, link, reject, stamp};
pub use inspect::{MapCheck, Shown, TokenList, check, list, show_file, show_token};
pub use subject::TypedToken;
