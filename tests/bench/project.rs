//! The git repos that races run in.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

pub struct Project {
    pub dir: PathBuf,
}

impl Project {
    pub fn new(dir: PathBuf) -> io::Result<Self> {
        fs::create_dir_all(&dir)?;
        let project = Self { dir };
        project.git(&["init", "-q", "-b", "main"])?;
        Ok(project)
    }

    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> io::Result<&Self> {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
        fs::write(path, content).map(|()| self)
    }

    pub fn script(&self, path: &str, body: &str) -> io::Result<&Self> {
        self.file(path, format!("#!/bin/sh\n{body}\n"))?;
        fs::set_permissions(self.dir.join(path), fs::Permissions::from_mode(0o755)).map(|()| self)
    }

    pub fn commit(&self) -> io::Result<&Self> {
        self.git(&["add", "-A"])?;
        self.git(&["commit", "-qm", "Base"]).map(|_| self)
    }

    pub fn git(&self, args: &[&str]) -> io::Result<String> {
        let output = Command::new("git")
            .args([
                "-c",
                "user.name=Bench",
                "-c",
                "user.email=bench@example.com",
            ])
            // A clean-up in the background would compete with the race.
            .args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"])
            .args(args)
            .current_dir(&self.dir)
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
