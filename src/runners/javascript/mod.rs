//! What the JavaScript runners share.

pub mod bun;
pub mod deno;
mod focus;
pub mod hooks;
pub mod jest;
pub mod junit;
pub mod mocha;
pub mod names;
pub mod node;
pub mod playwright;
pub mod syntax;
pub mod task_runners;
pub mod vitest;

use std::path::{Path, PathBuf};

use crate::base::shell::Word;
use crate::model::target::Target;
use crate::runners::RunnerCall;
use crate::source::language::Language;

/// The files of `targets`, which are sorted, each once.
pub fn files<'a>(targets: &[&'a Target]) -> Vec<&'a Path> {
    let mut files: Vec<&Path> = targets.iter().map(|target| &*target.file).collect();
    files.dedup();
    files
}

pub fn file_words(call: &RunnerCall, targets: &[&Target]) -> Vec<Word> {
    files(targets)
        .into_iter()
        .map(|file| call.path_word(file))
        .collect()
}

/// `file`, a relative path, with `./` in front.
pub fn dotted(file: Word) -> Word {
    Word::literal(&format!("./{}", file.text.trim_start_matches("./")))
}

/// The scripts under `dir`, other than `files`, that a runner could find. Git may ignore them: runners do not.
pub fn other_scripts(dir: &Path, files: &[&Path]) -> Vec<PathBuf> {
    let files: std::collections::HashSet<&Path> = files.iter().copied().collect();
    walkdir::WalkDir::new(dir)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "node_modules" && entry.file_name() != ".git")
        .flatten()
        .map(walkdir::DirEntry::into_path)
        .filter(|path| Language::of(path) == Some(Language::JavaScript) && !files.contains(&**path))
        .collect()
}
