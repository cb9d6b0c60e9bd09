//! The order in which a request names things, which both lists of the report keep.

use std::borrow::Borrow;

use itertools::Itertools;

use super::{NotRun, Subject, Unmapped};

/// Empty for a bare `full`, whose entries are in order already.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Order {
    tokens: Vec<String>,
    subjects: Vec<Subject>,
}

impl Order {
    /// Each token and subject comes with the position of the argument that it stems from.
    pub(super) fn new(tokens: Vec<(usize, String)>, subjects: Vec<(usize, Subject)>) -> Self {
        Self {
            tokens: by_position(tokens),
            subjects: by_position(subjects),
        }
    }

    /// `entries` in this order, and each once: one row can have several runs.
    pub fn not_run<T: Borrow<NotRun> + PartialEq>(
        &self,
        entries: impl Iterator<Item = T>,
    ) -> Vec<T> {
        arrange(entries, &self.subjects, |entry| &entry.borrow().subject)
    }

    /// `entries` in this order, and each token and reason once.
    pub fn unmapped(&self, entries: impl Iterator<Item = Unmapped>) -> Vec<Unmapped> {
        arrange(entries, &self.tokens, |entry| &entry.token)
    }
}

fn by_position<T>(items: Vec<(usize, T)>) -> Vec<T> {
    let sorted = items.into_iter().sorted_by_key(|(position, _)| *position);
    sorted.map(|(_, item)| item).collect()
}

fn arrange<T: PartialEq, K: PartialEq>(
    entries: impl Iterator<Item = T>,
    order: &[K],
    key: impl Fn(&T) -> &K,
) -> Vec<T> {
    let mut list = Vec::new();
    for entry in entries {
        if order.is_empty() || !list.contains(&entry) {
            list.push(entry);
        }
    }
    list.sort_by_cached_key(|entry| order.iter().position(|known| known == key(entry)));
    list
}
