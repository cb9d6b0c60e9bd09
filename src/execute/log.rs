//! `--log-dir`: one run's whole output in a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use crate::model::note::Note;

/// A failure to write never disturbs the run; [`Log::warning`] reports it.
pub struct Log {
    pub path: PathBuf,
    file: io::Result<File>,
}

impl Log {
    /// Named by the entry's place in the plan, since a repo may have several runs.
    pub fn create(dir: &Path, entry: usize, repo: &str) -> Self {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
        let name: String = (repo.chars().take(60))
            .map(|letter| if is_plain(letter) { letter } else { '_' })
            .collect();
        let path = dir.join(format!("{:02}-{name}.log", entry + 1));
        let file = fs::create_dir_all(dir).and_then(|()| {
            // Replaced, not opened: a link would lead elsewhere, and a FIFO would block.
            let _ = fs::remove_file(&path);
            // The output is not masked, so it is for its owner alone.
            let mut options = File::options();
            options.write(true).create_new(true).mode(0o600).open(&path)
        });
        Self { path, file }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        if let Ok(file) = &mut self.file
            && let Err(error) = file.write_all(bytes)
        {
            self.file = Err(error);
        }
    }

    pub fn warning(&self) -> Option<Note> {
        let (path, error) = (self.path.display(), self.file.as_ref().err()?);
        Some(Note::warning(format!(
            "{path}: cannot be written: {error}. Give --log-dir a folder that can be."
        )))
    }
}
