//! A dependency folder's stand-in, through which no tool writes to the original or reaches the working tree.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::files;
use crate::files::entries;
use crate::platform::Interrupts;

/// What tools keep at the top of `node_modules`. It may hold today's code.
const CACHES: [&str; 5] = [".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];

#[derive(Clone, Copy, PartialEq)]
pub enum Files {
    /// Node follows a link to where the file really is, and an installer may write through one.
    Copied,
    Linked,
}

pub struct Mirror<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
    pub layout: &'a Layout,
}

impl Mirror<'_> {
    /// Mirrors the entries that are `wanted`. Returns the linked packages that are source code of no repo here.
    pub fn make(&self, files: Files, wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
        let mut foreign = Vec::new();
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            if Interrupts::signal().is_some() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            fs::create_dir_all(self.to.join(&folder))?;
            for entry in fs::read_dir(self.from.join(&folder))? {
                let entry = entry?;
                let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
                if is_cache(&path) || !wanted(&path) {
                    continue;
                } else if kind.is_dir() {
                    pending.push(path);
                } else if kind.is_symlink() {
                    foreign.extend(self.link(&path)?);
                } else if kind.is_file() {
                    self.file(&path, files)?;
                }
            }
        }
        Ok(foreign)
    }

    /// Links each package, which is enough for a `node_modules` that lies elsewhere and links to nothing here.
    pub fn link_packages(&self) -> io::Result<bool> {
        let names = entries(self.from);
        let is_scope = |path: &&PathBuf| name_of(path).starts_with('@');
        let scoped = names.iter().filter(is_scope).flat_map(|dir| entries(dir));
        let is_source =
            |path: PathBuf| path.is_symlink() && !is_installed(&files::real_path(&path));
        if self.layout.moved(self.from).is_some() || scoped.chain(names.clone()).any(is_source) {
            return Ok(false);
        }
        fs::create_dir_all(self.to)?;
        for path in &names {
            if !is_cache(Path::new(name_of(path))) {
                symlink(path, self.to.join(name_of(path)))?;
            }
        }
        Ok(true)
    }

    fn link(&self, path: &Path) -> io::Result<Option<PathBuf>> {
        let (from, to) = (self.from.join(path), self.to.join(path));
        let text = fs::read_link(&from)?;
        let target = files::normalize(&from.with_file_name(&text));
        let moved = match target.strip_prefix(self.from) {
            Ok(_) if text.is_relative() => Some(text),
            Ok(inner) => Some(self.to.join(inner)),
            Err(_) => self.layout.moved(&target),
        };
        let is_foreign =
            moved.is_none() && target.is_dir() && !is_installed(&files::real_path(&target));
        symlink(moved.as_ref().unwrap_or(&target), to)?;
        Ok(is_foreign.then_some(target))
    }

    fn file(&self, path: &Path, files: Files) -> io::Result<()> {
        let (from, to) = (self.from.join(path), self.to.join(path));
        let is_record = may_hold_paths(path);
        if is_record && self.layout.move_file(&from, &to)? {
            return Ok(());
        }
        if files == Files::Linked && !is_record {
            return symlink(from, to);
        }
        fs::copy(&from, &to)?;
        // Python's bytecode and make's stamp files are valid by their times.
        File::open(to)?.set_modified(fs::metadata(from)?.modified()?)
    }
}

/// Whether an installer writes absolute paths into such a file: its records, launchers and editable installs.
pub fn may_hold_paths(path: &Path) -> bool {
    let (name, folder) = (name_of(path), path.parent().unwrap_or(path));
    ["", "bin"].map(Path::new).contains(&folder)
        || folder.ends_with(".bin")
        || name.ends_with(".pth")
        || name.ends_with(".egg-link")
        || (folder.ends_with("site-packages") && name.starts_with('_') && name.ends_with(".py"))
}

fn is_cache(path: &Path) -> bool {
    CACHES.iter().any(|cache| path == Path::new(cache))
}

fn is_installed(path: &Path) -> bool {
    path.starts_with("/nix/store") || path.iter().any(|part| part == "node_modules")
}

pub fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or("")
}
