//! The files that Vitest takes.

use crate::runners::RunnerCall;
use crate::runners::javascript::patterns::{FilePatterns, SettingsFile, globs};

pub fn read(call: &RunnerCall) -> FilePatterns {
    let names = ["vitest.workspace.", "vitest.config.", "vite.config."];
    let source = SettingsFile::of(call, "vitest", &names);
    let mut patterns = FilePatterns::default();
    if patterns.read_projects(&source) {
        return patterns;
    }
    let folders = [source.strings("dir"), source.strings("root")].concat();
    let dir = call.path(folders.first().map_or("", |dir| dir));
    let excluded = globs(&dir, source.strings("exclude"));
    patterns.excluded.extend(excluded);
    patterns.include(&dir, source.strings("include"), "**/*.{test,spec}.*");
    patterns
}
