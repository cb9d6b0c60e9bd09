//! The files that Mocha takes.

use crate::base::files;
use crate::runners::RunnerCall;
use crate::runners::javascript::patterns::{FilePatterns, SettingsFile, globs};

pub fn read(call: &RunnerCall) -> FilePatterns {
    let source = SettingsFile::of(call, "mocha", &[".mocharc."]);
    let mut patterns = FilePatterns::default();
    let dir = call.dir();
    let unwanted = [source.strings("ignore"), source.strings("exclude")].concat();
    patterns.excluded.extend(globs(dir, unwanted));
    let options = files::text_or_empty(&dir.join("test/mocha.opts"));
    let is_recursive =
        call.arguments.has("--recursive") || source.is_on("recursive") || !options.is_empty();
    let folders = call.selection.paths.iter();
    let mut folders = folders.filter(|path| path.is_dir()).peekable();
    if call.selection.paths.is_empty() {
        let default = if is_recursive { "test" } else { "test/*.*" };
        patterns.include(dir, source.strings("spec"), default);
    } else if !is_recursive && folders.peek().is_some() {
        let paths = call.selection.paths.iter();
        let taken = paths.map(|path| {
            let path = files::relative(path, dir);
            let ending = if dir.join(&path).is_dir() { "/*.*" } else { "" };
            format!("{}{ending}", path.display())
        });
        patterns.require(globs(dir, taken));
    }
    patterns
}
