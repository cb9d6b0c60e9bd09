//! The test map that `--map` names.

use std::io::{self, IsTerminal};
use std::path::Path;

use super::prompt;
use crate::base::error::InputError;
use crate::base::files;
use crate::usecases::testmap::{self, TestMap};

pub fn read(file: &Path) -> Result<TestMap, InputError> {
    if file != Path::new("-") {
        return TestMap::load(file);
    }
    let name = Path::new("<stdin>");
    let error = |cause| InputError::new(name, cause, "Pipe the map in, or give `--map` its file.");
    if io::stdin().is_terminal() {
        return Err(error("is a terminal, not a test map"));
    }
    let bytes =
        prompt::unless_interrupted(|| files::read_bounded(io::stdin(), name, testmap::LIMIT));
    TestMap::parse(
        name,
        &bytes.ok_or_else(|| error("was not read to its end"))??,
    )
}
