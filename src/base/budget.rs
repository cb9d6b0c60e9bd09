//! A bound on the text that variables, templates and scripts may grow into. A few lines can ask for terabytes.

use std::cell::Cell;
use std::path::Path;

use crate::base::error::InputError;
use crate::base::files::MIB;

const LIMIT: u64 = 128 * MIB;

/// What handling a piece of text costs beside its bytes, so that many empty pieces count too.
const OVERHEAD: usize = 64;

#[derive(Debug, Default)]
pub struct Budget {
    spent: Cell<usize>,
}

/// What it costs to make or to copy `texts`.
pub fn cost(texts: impl IntoIterator<Item: AsRef<str>>) -> usize {
    let each = texts.into_iter().map(|text| text.as_ref().len() + OVERHEAD);
    each.sum()
}

impl Budget {
    pub fn spend(&self, cost: usize) {
        self.spent.update(|spent| spent.saturating_add(cost));
    }

    pub fn spent(&self) -> usize {
        self.spent.get()
    }

    pub fn is_exhausted(&self) -> bool {
        self.spent() as u64 > LIMIT
    }

    /// Blames `file` if the budget is exhausted.
    pub fn check(&self, file: &Path) -> Result<(), InputError> {
        if self.is_exhausted() {
            let cause = format!("expands past the limit of {} MiB", LIMIT / MIB);
            return Err(InputError::past_limit(file, cause));
        }
        Ok(())
    }
}
