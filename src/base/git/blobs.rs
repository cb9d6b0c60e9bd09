//! Blob IDs by path, for repos in which a string for each would be most of the work.

use std::borrow::Cow;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Debug, Clone, Default)]
pub struct Blobs {
    /// Each path, followed by its ID.
    text: String,
    /// Sorted by path, once it is built.
    entries: Vec<Offsets>,
}

/// Where a path starts, where its ID starts, and where that ends.
#[derive(Debug, Clone, Copy)]
struct Offsets(usize, usize, usize);

impl Blobs {
    pub fn get(&self, path: &str) -> Option<&str> {
        let by_path = |entry: &Offsets| entry.path(&self.text).cmp(path);
        let at = self.entries.binary_search_by(by_path).ok()?;
        Some(self.entries[at].id(&self.text))
    }

    /// Each path with its ID, sorted by path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        (self.entries.iter()).map(|entry| (entry.path(&self.text), entry.id(&self.text)))
    }

    /// The paths that `other` lacks, or has with another ID.
    pub fn unlike<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a str> {
        let mut others = other.iter().peekable();
        self.iter().filter_map(move |own| {
            while others.next_if(|&(path, _)| path < own.0).is_some() {}
            others.next_if_eq(&own).is_none().then_some(own.0)
        })
    }

    fn push(&mut self, path: &str, id: &str) {
        let start = self.text.len();
        self.text.extend([path, id]);
        self.entries
            .push(Offsets(start, start + path.len(), self.text.len()));
    }

    /// Of a path that came twice, the later ID stands.
    fn sorted(mut self) -> Self {
        let text = &self.text;
        self.entries.sort_by_key(|entry| entry.path(text));
        self.entries.dedup_by(|later, kept| {
            let is_repeat = later.path(text) == kept.path(text);
            if is_repeat {
                *kept = *later;
            }
            is_repeat
        });
        self
    }
}

impl Offsets {
    fn path(self, text: &str) -> &str {
        &text[self.0..self.1]
    }

    fn id(self, text: &str) -> &str {
        &text[self.1..self.2]
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Blobs {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Self {
        let mut blobs = Self::default();
        pairs
            .into_iter()
            .for_each(|(path, id)| blobs.push(path, id));
        blobs.sorted()
    }
}

impl<'de> Deserialize<'de> for Blobs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Blobs {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Blobs, A::Error> {
        let mut blobs = self;
        while let Some((JsonText(path), JsonText(id))) = map.next_entry()? {
            blobs.push(&path, &id);
        }
        Ok(blobs.sorted())
    }
}

/// A string that is copied only if it holds an escape.
#[derive(Deserialize)]
#[serde(transparent)]
struct JsonText<'a>(#[serde(borrow)] Cow<'a, str>);

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn it_answers_as_a_map_does(
            ours in vec(("[aé/\"]{0,2}", "[01]?"), 0..12),
            theirs in vec(("[aé/\"]{0,2}", "[01]?"), 0..12),
        ) {
            let built: Blobs = ours.iter().map(|(path, id)| (&**path, &**id)).collect();
            let [ours, theirs] = [ours, theirs].map(BTreeMap::from_iter);
            let read: Blobs = serde_json::from_str(&serde_json::to_string(&theirs)?)?;
            prop_assert!(built.iter().eq(ours.iter().map(|(path, id)| (&**path, &**id))));
            for path in ours.keys() {
                prop_assert_eq!(read.get(path), theirs.get(path).map(String::as_str));
            }
            let unlike = ours.iter().filter(|&(path, id)| theirs.get(path) != Some(id));
            prop_assert!(built.unlike(&read).eq(unlike.map(|(path, _)| path)));
        }
    }
}
