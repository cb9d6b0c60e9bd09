//! A dependency folder's stand-in, through which no tool writes to the original or reaches the working tree.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::layout::Layout;
use crate::base::files;
use crate::base::files::entries;
use crate::base::platform::{self, Interrupts, View};

/// What tools keep at the top of `node_modules`. It may hold today's code.
const CACHES: [&str; 5] = [".cache", ".tmp", ".vite", ".vite-temp", ".vitest"];

/// What the folder that is being filled holds already.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Empty,
    /// It is an overlay's upper layer, so it needs only what differs.
    Overlay,
    Clone,
}

pub struct Mirror<'a> {
    pub from: &'a Path,
    pub to: &'a Path,
    pub layout: &'a Layout,
}

impl Mirror<'_> {
    /// Makes the stand-in in the cheapest way: as an overlay in `view`, as a clone, or file by file.
    ///
    /// Returns the linked packages that are source code of no repo here.
    pub fn make(&self, view: Option<&View>) -> io::Result<Vec<PathBuf>> {
        if let Some(view) = view {
            fs::create_dir_all(self.to)?;
            let amend = |upper: &Path| self.fill(upper, Start::Overlay, |_| true);
            if let Ok(foreign) = view.lay_over(self.from, self.to, amend) {
                // The overlay hides these links. They are for `regress`, which stays outside the view.
                self.link_entries()?;
                return Ok(foreign);
            }
            fs::remove_dir(self.to)?;
        }
        self.to.parent().map_or(Ok(()), fs::create_dir_all)?;
        match platform::clone_folder(self.from, self.to) {
            true => self.fill(self.to, Start::Clone, |_| true),
            false => self.copy(|_| true),
        }
    }

    /// [`Mirror::make`], file by file, of the entries that are `wanted`.
    pub fn copy(&self, wanted: impl Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
        self.fill(self.to, Start::Empty, wanted)
    }

    /// Links each package, which is enough for a `node_modules` that lies elsewhere and links to nothing here, if
    /// `view` can cover it.
    pub fn link_packages(&self, view: &View) -> io::Result<bool> {
        let names = entries(self.from);
        let is_scope = |path: &&PathBuf| name_of(path).starts_with('@');
        let scoped = names.iter().filter(is_scope).flat_map(|dir| entries(dir));
        let is_source =
            |path: PathBuf| path.is_symlink() && !is_installed(&files::real_path(&path));
        if self.layout.moved(self.from).is_some()
            || scoped.chain(names.clone()).any(is_source)
            || view.cover(self.from).is_err()
        {
            return Ok(false);
        }
        self.link_entries().map(|()| true)
    }

    fn link_entries(&self) -> io::Result<()> {
        fs::create_dir_all(self.to)?;
        (entries(self.from).iter())
            .filter(|path| !is_cache(Path::new(name_of(path))))
            .try_for_each(|path| symlink(path, self.to.join(name_of(path))))
    }

    /// Writes to `into` what makes it the stand-in.
    fn fill(
        &self,
        into: &Path,
        start: Start,
        wanted: impl Fn(&Path) -> bool,
    ) -> io::Result<Vec<PathBuf>> {
        let mut foreign = Vec::new();
        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            if Interrupts::signal().is_some() {
                return Err(io::ErrorKind::Interrupted.into());
            }
            if start == Start::Empty {
                fs::create_dir_all(into.join(&folder))?;
            }
            for entry in fs::read_dir(self.from.join(&folder))? {
                let entry = entry?;
                let (path, kind) = (folder.join(entry.file_name()), entry.file_type()?);
                if is_cache(&path) {
                    match start {
                        Start::Overlay => View::hide(&into.join(path))?,
                        Start::Clone if kind.is_dir() => fs::remove_dir_all(into.join(path))?,
                        Start::Clone => fs::remove_file(into.join(path))?,
                        Start::Empty => {}
                    }
                } else if !wanted(&path) {
                    continue;
                } else if kind.is_dir() {
                    pending.push(path);
                } else if kind.is_symlink() {
                    foreign.extend(self.link(&path, into, start)?);
                } else if kind.is_file() {
                    self.file(&path, into, start)?;
                }
            }
        }
        Ok(foreign)
    }

    fn link(&self, path: &Path, into: &Path, start: Start) -> io::Result<Option<PathBuf>> {
        let from = self.from.join(path);
        let text = fs::read_link(&from)?;
        let target = files::normalize(&from.with_file_name(&text));
        let moved = match target.strip_prefix(self.from) {
            Ok(_) if text.is_relative() => Some(text.clone()),
            Ok(inner) => Some(self.to.join(inner)),
            Err(_) => self.layout.moved(&target),
        };
        let is_foreign =
            moved.is_none() && target.is_dir() && !is_installed(&files::real_path(&target));
        let new = moved.as_ref().unwrap_or(&target);
        if start == Start::Empty || *new != text {
            symlink(new, vacated(into.join(path), start)?)?;
        }
        Ok(is_foreign.then_some(target))
    }

    fn file(&self, path: &Path, into: &Path, start: Start) -> io::Result<()> {
        let from = self.from.join(path);
        if let Some(text) = may_hold_paths(path)
            .then(|| self.layout.moved_content(&from))
            .flatten()
        {
            let to = vacated(into.join(path), start)?;
            fs::write(&to, text)?;
            return fs::set_permissions(to, fs::metadata(from)?.permissions());
        }
        if start != Start::Empty {
            return Ok(());
        }
        let to = into.join(path);
        fs::copy(&from, &to)?;
        // Python's bytecode and make's stamp files are valid by their times.
        File::open(to)?.set_modified(fs::metadata(from)?.modified()?)
    }
}

/// `path`, made ready for a new file.
fn vacated(path: PathBuf, start: Start) -> io::Result<PathBuf> {
    match start {
        Start::Overlay => path.parent().map_or(Ok(()), fs::create_dir_all)?,
        Start::Clone => fs::remove_file(&path)?,
        Start::Empty => {}
    }
    Ok(path)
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
