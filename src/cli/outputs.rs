//! The result files that options ask for.

use super::args::Args;
use crate::analyze::CallResult;
use crate::files;
use crate::plan::Note;
use crate::render::console::Console;
use crate::render::json::{self, Detail};

/// Writes each requested file. One that cannot be written becomes a warning in `result`.
pub fn write(args: &Args, result: &mut CallResult, console: Console) {
    if let Some(path) = &args.analysis.json {
        let content = json::render(result, args.tail, Detail::EveryTest);
        if let Err(error) = files::write_whole(path, content.as_bytes()) {
            let warning = Note::warning(error.to_string());
            console.note(&warning);
            result.notes.push(warning);
            result.file_failed = true;
        }
    }
}
