//! Which tests a call of a runner selects.

use std::path::PathBuf;

use crate::base::words::lists;

/// Which of the tests under its folder a call runs. The default is all of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CallSelection {
    /// Files, folders, globs or parts of names, joined to the call's folder.
    pub paths: Vec<PathBuf>,
    pub filters: Vec<SelectionArgument>,
    pub variants: Vec<SelectionArgument>,
    pub extras: Vec<SelectionArgument>,
    /// No other call could ask for more of them.
    pub has_every_extra: bool,
    /// Projects nested in the folder are not reached.
    pub stops_at_nested_projects: bool,
    /// Files whose names end in one of these are not reached.
    pub skipped_endings: &'static [&'static str],
}

/// One thing by which a call chooses tests.
#[derive(Debug, Clone, PartialEq)]
pub enum SelectionArgument {
    /// The value is empty for a switch.
    Option { name: String, value: String },
    /// A task, or a part of a test's name.
    Operand(String),
    /// The manifest names the packages that run by default.
    DefaultMembers,
}

impl SelectionArgument {
    /// Its name and value, if it is one of the options `names`.
    pub fn among(&self, names: &str) -> Option<(&str, &str)> {
        match self {
            Self::Option { name, value } if lists(names, name) => Some((name, value)),
            _ => None,
        }
    }
}
