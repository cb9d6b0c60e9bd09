//! The two versions of one changed file.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::base::error::InputError;
use crate::base::files;

/// After this long, all that is left of two files counts as changed.
const LONGEST_DIFF: Duration = Duration::from_millis(200);

#[derive(Debug, Clone)]
pub struct FileChange {
    /// Relative to the repo's root.
    pub path: PathBuf,
    /// `None` for a new file.
    pub before: Option<Content>,
    /// `None` for a deleted file.
    pub after: Option<Content>,
}

/// One version of a file. Its encoding and line ends do not count.
#[derive(Debug, Clone, PartialEq)]
pub struct Content {
    pub text: String,
    pub inexact: Option<Inexact>,
}

/// Why a text does not stand for its file.
#[derive(Debug, Clone, PartialEq)]
pub enum Inexact {
    /// Different bytes may have given the same text, so their hash is kept.
    NotText(Vec<u8>),
    /// The text is empty.
    TooLarge,
    /// The text is empty.
    Unreadable(InputError),
}

impl FileChange {
    /// The old text and the new one. That of a missing file is empty.
    pub fn texts(&self) -> [&str; 2] {
        [&self.before, &self.after].map(|content| content.as_ref().map_or("", |it| &it.text))
    }

    /// What keeps [`FileChange::texts`] from showing the whole change.
    pub fn inexact(&self) -> impl Iterator<Item = &Inexact> {
        (self.before.iter().chain(&self.after)).filter_map(|content| content.inexact.as_ref())
    }

    /// The new version's changed lines, counted from 1. Where lines were only removed, the range is empty.
    pub fn changed_lines(&self) -> Vec<Range<usize>> {
        let [old, new] = self.texts().map(|text| Vec::from_iter(text.lines()));
        let deadline = Instant::now() + LONGEST_DIFF;
        let diff =
            similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
        let edits = diff.iter().filter(|edit| edit.tag() != DiffTag::Equal);
        (edits.map(DiffOp::new_range))
            .map(|lines| lines.start + 1..lines.end + 1)
            .collect()
    }

    /// The first changed line; 1 if the text shows none.
    pub fn first_line(&self) -> usize {
        (self.changed_lines().first()).map_or(1, |lines| lines.start)
    }
}

impl Content {
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        let bytes = bytes.as_ref();
        if bytes.len() as u64 > files::TEXT_LIMIT {
            return Self::without_text(Inexact::TooLarge);
        }
        match files::decode_strictly(Path::new(""), bytes) {
            Ok(text) => Self {
                text,
                inexact: None,
            },
            Err(_) => Self {
                text: files::decode(bytes),
                inexact: Some(Inexact::NotText(Sha256::digest(bytes).to_vec())),
            },
        }
    }

    /// `None` if nothing is there. A link is its text, as it is for git. A folder or a pipe is empty.
    pub(super) fn read(path: &Path) -> Option<Self> {
        let metadata = path.symlink_metadata().ok()?;
        if !metadata.is_file() {
            let target = fs::read_link(path).unwrap_or_default();
            return Some(Self::of(target.as_os_str().as_encoded_bytes()));
        }
        if metadata.len() > files::TEXT_LIMIT {
            return Some(Self::without_text(Inexact::TooLarge));
        }
        match files::read_bytes(path, files::TEXT_LIMIT) {
            Ok(bytes) => bytes.map(Self::of),
            Err(error) => Some(Self::without_text(Inexact::Unreadable(error))),
        }
    }

    fn without_text(why: Inexact) -> Self {
        Self {
            text: String::new(),
            inexact: Some(why),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changed_lines_are_those_of_the_new_version() {
        let change = FileChange {
            path: "a".into(),
            before: Some(Content::of("a\nb\nc\nd\ne\n")),
            after: Some(Content::of("a\r\nB\r\nc\r\ne\r\nf\r\ng\r\n")),
        };
        assert_eq!(change.changed_lines(), [2..3, 4..4, 5..7]);
    }
}
