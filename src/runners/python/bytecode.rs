//! Python knows a source file by its size and the second in which it was saved, so it can miss a quick edit.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use itertools::Itertools;

use crate::base::files;

/// Removes the bytecode that one of `sources` has outdated within the second in which it was compiled.
pub fn remove_outdated_bytecode(sources: &[PathBuf]) {
    let by_folder = sources
        .iter()
        .into_group_map_by(|file| file.with_file_name("__pycache__"));
    for (cache, sources) in by_folder {
        for compiled in files::entries(&cache) {
            let name = files::name_of(&compiled);
            let source = sources.iter().find(|it| {
                it.file_stem()
                    .is_some_and(|stem| name.split('.').next() == stem.to_str())
            });
            let times = [source.copied(), Some(&compiled)].map(|file| {
                file?
                    .metadata()
                    .ok()
                    .map(|it| (it.mtime(), it.mtime_nsec()))
            });
            if let [Some(saved), Some(made)] = times
                && saved.0 == made.0
                && saved >= made
            {
                // If it stays, a plain run is misled as well.
                let _ = fs::remove_file(&compiled);
            }
        }
    }
}
