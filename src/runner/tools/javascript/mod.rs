//! What the JavaScript runners share.

mod focus;
pub mod hooks;
pub mod junit;
pub mod names;
pub mod syntax;
pub mod task_runners;

use std::path::{Path, PathBuf};

use crate::language::Language;
use crate::runner::{Suite, Target};
use crate::shell::Word;

/// The files of `targets`, which are sorted, each once.
pub fn files<'a>(targets: &[&'a Target]) -> Vec<&'a Path> {
    let mut files: Vec<&Path> = targets.iter().map(|target| &*target.file).collect();
    files.dedup();
    files
}

pub fn file_words(suite: &Suite, targets: &[&Target]) -> Vec<Word> {
    files(targets)
        .into_iter()
        .map(|file| suite.path_word(file))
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
