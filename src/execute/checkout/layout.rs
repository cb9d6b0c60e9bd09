//! Where each path of the working trees lies in the checkout.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::files;

pub struct Layout {
    /// The folder above all repos. `tree` stands for it, so relative paths between them hold.
    top: PathBuf,
    tree: PathBuf,
    /// The folders that have a stand-in: the repos, and virtual environments from elsewhere.
    moves: RefCell<Vec<(PathBuf, PathBuf)>>,
    /// Those of `moves` into which something has been redirected.
    reached: RefCell<BTreeSet<PathBuf>>,
}

impl Layout {
    pub fn new(roots: &[&Path], tree: PathBuf) -> Self {
        let is_above_all = |dir: &&Path| {
            roots
                .iter()
                .all(|root| root != dir && root.starts_with(dir))
        };
        let above: Vec<&Path> = (roots.iter().take(1))
            .flat_map(|root| root.ancestors().filter(is_above_all))
            .collect();
        // Node looks for packages in every folder above a file.
        let top = (above.iter().rfind(|dir| dir.join("node_modules").is_dir()))
            .or(above.first())
            .map_or_else(|| "/".into(), PathBuf::from);
        let layout = Self {
            top,
            tree,
            moves: RefCell::default(),
            reached: RefCell::default(),
        };
        for root in roots {
            layout.add(root, &layout.mirrored(root));
        }
        layout
    }

    pub fn add(&self, original: &Path, stand_in: &Path) {
        (self.moves.borrow_mut()).push((original.to_owned(), stand_in.to_owned()));
    }

    pub fn moves(&self) -> Vec<(PathBuf, PathBuf)> {
        self.moves.borrow().clone()
    }

    /// What `step` returns, and the repos into which it redirected something.
    pub fn watching<T>(&self, step: impl FnOnce() -> T) -> (T, BTreeSet<PathBuf>) {
        let outer = self.reached.take();
        (step(), self.reached.replace(outer))
    }

    /// The folders that hold a repo and lie in none, up to the top.
    pub fn folders_above(&self) -> BTreeSet<PathBuf> {
        let moves = self.moves.borrow();
        let is_outside = |dir: &&Path| moves.iter().all(|(root, _)| !dir.starts_with(root));
        (moves.iter().filter(|(_, to)| to.starts_with(&self.tree)))
            .flat_map(|(root, _)| root.ancestors())
            .filter(|dir| dir.starts_with(&self.top) && is_outside(dir))
            .map(Path::to_owned)
            .collect()
    }

    /// The place of a repo's path, or of one of [`Layout::folders_above`].
    pub fn mirrored(&self, path: &Path) -> PathBuf {
        files::normalize(&self.tree.join(files::relative(path, &self.top)))
    }

    /// The stand-in for the absolute `path`, if it leads into a working tree, by way of links or not.
    pub fn moved(&self, path: &Path) -> Option<PathBuf> {
        let path = files::normalize(path);
        let starts: Vec<&Path> = path.ancestors().collect();
        self.moved_as_written(&path).or_else(|| {
            starts.iter().rev().find_map(|start| {
                let moved = self.moved_as_written(&start.canonicalize().ok()?)?;
                Some(files::normalize(
                    &moved.join(path.strip_prefix(start).ok()?),
                ))
            })
        })
    }

    /// [`Layout::moved`] for a path without links.
    pub fn moved_as_written(&self, path: &Path) -> Option<PathBuf> {
        let moves = self.moves.borrow();
        let (from, to) = (moves.iter().filter(|(from, _)| path.starts_with(from)))
            .max_by_key(|(from, _)| from.as_os_str().len())?;
        self.reached.borrow_mut().insert(from.clone());
        Some(files::normalize(&to.join(path.strip_prefix(from).ok()?)))
    }

    /// `text` with every absolute path into a working tree moved.
    pub fn move_text(&self, text: &str) -> String {
        let (mut moved, mut done) = (String::new(), 0);
        for (start, _) in text.match_indices('/') {
            let (before, rest) = text.split_at(start);
            if start >= done
                && may_precede_path(before)
                && let Some((length, path)) = self.move_start(rest)
            {
                moved.extend([&before[done..], &path.to_string_lossy()]);
                done = start + length;
            }
        }
        moved + &text[done..]
    }

    /// The length of the path that `text` starts with, and its stand-in.
    fn move_start(&self, text: &str) -> Option<(usize, PathBuf)> {
        // A root may hold any character; the rest of a path ends at the first unusual one.
        let known = (self.moves.borrow().iter())
            .filter_map(|(root, _)| root.to_str().filter(|root| text.starts_with(root)))
            .map(str::len)
            .max()
            .unwrap_or(0);
        let rest = &text[known..];
        let length = known + rest.find(|c| !is_path_char(c)).unwrap_or(rest.len());
        let written = text[..length].trim_end_matches('/');
        let path = Path::new(written);
        // In a repo at `/app`, `/app/login` is more likely a URL.
        let is_plausible = || text[..known].matches('/').count() != 1 || path.exists();
        let is_absolute = !written.is_empty() && !written.starts_with("//");
        (is_absolute && is_plausible()).then(|| Some((written.len(), self.moved(path)?)))?
    }

    /// Writes the text of `from` to `to`, moved. False, with nothing written, if there is nothing to move.
    pub fn move_file(&self, from: &Path, to: &Path) -> io::Result<bool> {
        let Some(moved) = self.moved_content(from) else {
            return Ok(false);
        };
        fs::write(to, moved)?;
        fs::set_permissions(to, fs::metadata(from)?.permissions())?;
        Ok(true)
    }

    /// The text of `file`, moved, if there is anything to move.
    pub fn moved_content(&self, file: &Path) -> Option<String> {
        let text = String::from_utf8(files::read_bytes(file, files::TEXT_LIMIT).ok()??).ok()?;
        Some(self.move_text(&text)).filter(|moved| *moved != text)
    }
}

fn is_path_char(c: char) -> bool {
    c.is_alphanumeric() || "/._-+@~%".contains(c)
}

fn may_precede_path(text: &str) -> bool {
    !text.ends_with(|c| is_path_char(c) || ")}".contains(c))
        || ["file://", ":-", "-I", "-L", "-C"]
            .iter()
            .any(|lead| text.ends_with(lead))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_into_a_repo_are_moved() {
        let roots = ["/w/shop", "/w/my lib"].map(Path::new);
        let layout = Layout::new(&roots, "/t".into());
        for (text, expected) in [
            ("/w/shop", "/t/shop"),
            ("A=/w/shop/src/:/w/shop:/bin", "A=/t/shop/src/:/t/shop:/bin"),
            ("cd '/w/my lib/é' -I/w/shop", "cd '/t/my lib/é' -I/t/shop"),
            ("file:///w/shop/a.js", "file:///t/shop/a.js"),
        ] {
            assert_eq!(layout.move_text(text), expected);
        }
        let others = "/w/shop2 /w/shop.old ./w/shop /x/w/shop ${A}/w/shop http://w/shop /w /";
        assert_eq!(layout.move_text(others), others);
    }
}
