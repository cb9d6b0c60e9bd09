//! The files that Vitest takes.

use crate::runners::RunnerCall;
use crate::runners::javascript::patterns::{FilePatterns, SettingsText, globs};

pub fn read(call: &RunnerCall) -> FilePatterns {
    let source = SettingsText::of(
        call,
        "vitest",
        &["vitest.workspace.", "vitest.config.", "vite.config."],
    );
    let mut patterns = FilePatterns::default();
    if patterns.read_projects(&source) {
        return patterns;
    }
    let folders = [source.strings("dir"), source.strings("root")].concat();
    let dir = call
        .command
        .scope
        .path(folders.first().map_or("", |dir| dir));
    patterns
        .excluded
        .extend(globs(&dir, source.strings("exclude")));
    patterns.include(&dir, source.strings("include"), "**/*.{test,spec}.*");
    patterns
}
