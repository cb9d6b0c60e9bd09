//! Keeps the store within bounds, by removing what has gone unused for longest.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::{DRAFT, ENTRY};
use crate::base::files::MIB;

#[derive(Clone, Copy)]
pub struct Bounds {
    bytes: u64,
    /// Each write lists them all.
    entries: usize,
}

pub const BOUNDS: Bounds = Bounds {
    bytes: 512 * MIB,
    entries: 2000,
};

/// A draft of this age was left by a call that was killed.
const ABANDONED: Duration = Duration::from_secs(10 * 60);

pub fn prune(folder: &Path, bounds: Bounds) {
    let mut entries = Vec::new();
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = file.file_name();
        let ends_in = |ending: &str| name.as_encoded_bytes().ends_with(ending.as_bytes());
        let Ok(found) = file.metadata() else { continue };
        let Ok(written) = found.modified() else {
            continue;
        };
        if ends_in(ENTRY) {
            let used = found.accessed().map_or(written, |read| read.max(written));
            entries.push((Reverse(used), found.len(), file.path()));
        } else if ends_in(DRAFT) && written.elapsed().is_ok_and(|age| age > ABANDONED) {
            let _ = fs::remove_file(file.path());
        }
    }
    entries.sort();
    let mut total = 0_u64;
    for (place, (_, size, path)) in entries.into_iter().enumerate() {
        total = total.saturating_add(size);
        if total > bounds.bytes || place >= bounds.entries {
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs::{File, FileTimes};
    use std::time::SystemTime;

    use super::*;
    use crate::base::files;

    #[test]
    fn the_least_used_entries_and_old_drafts_go_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let ago = |hours: u64| SystemTime::now() - Duration::from_secs(hours * 3600);
        for (name, written, read) in [
            ("fresh.regress-entry", 1, 1),
            ("read.regress-entry", 9, 2),
            ("stale.regress-entry", 3, 3),
            ("busy.regress-draft", 0, 0),
            ("left.regress-draft", 1, 1),
            ("other", 9, 9),
        ] {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_len(10).unwrap();
            let times = FileTimes::new().set_modified(ago(written));
            file.set_times(times.set_accessed(ago(read))).unwrap();
        }
        let left = |bytes, entries| {
            prune(folder.path(), Bounds { bytes, entries });
            let files = files::entries(folder.path());
            let stems = files.iter().map(|it| it.file_stem().unwrap().display());
            itertools::join(stems, " ")
        };
        assert_eq!(left(25, 9), "busy fresh other read");
        assert_eq!(left(25, 1), "busy fresh other");
    }
}
