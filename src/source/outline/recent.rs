//! Keeps the latest outlines, since planning and reading results ask about one file many times.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use super::{Grammar, Outline};
use crate::base::files::MIB;
use crate::base::sync::locked;

/// Of source text. An outline takes about ten times as much.
const MOST_BYTES: usize = 4 * MIB as usize;

/// They are found by their text, so an edited file is parsed anew.
#[derive(Default)]
struct RecentOutlines {
    by_text: HashMap<(Grammar, String), Arc<Outline>>,
    bytes: usize,
}

impl Outline {
    /// As [`Outline::parse`], for a text that may be asked about again.
    pub fn shared(grammar: Grammar, source: &str) -> Arc<Self> {
        static RECENT: LazyLock<Mutex<RecentOutlines>> = LazyLock::new(Mutex::default);
        let key = (grammar, source.to_owned());
        if let Some(known) = locked(&RECENT).by_text.get(&key) {
            return Arc::clone(known);
        }
        let outline = Arc::new(Self::parse(grammar, source));
        let mut recent = locked(&RECENT);
        if recent.bytes + source.len() > MOST_BYTES {
            *recent = RecentOutlines::default();
        }
        recent.bytes += source.len();
        recent.by_text.insert(key, Arc::clone(&outline));
        outline
    }
}
