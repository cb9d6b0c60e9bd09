//! Bounded reading of the files that people edit, atomic writing, and path arithmetic.

mod paths;
mod read;
mod syntax;
mod write;

pub use paths::{normalize, real_path, relative, typed_path};
pub use read::{
    MIB, TEXT_LIMIT, decode, entries, evident_encoding, read_bounded, read_bytes, read_text,
    text_or_empty,
};
pub use syntax::{line_of, parse_json, parse_toml, toml_error, too_deep};
pub use write::{unwritable, write_by_way_of, write_new, write_whole};
