//! Path arithmetic.

use std::borrow::Cow;
use std::iter::zip;
use std::path::{Component, Path, PathBuf};

/// Removes `.` and resolves `..` without asking the file system. The empty path becomes `.`.
pub fn normalize(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    if parts.is_empty() {
        return PathBuf::from(".");
    }
    parts.iter().collect()
}

/// The absolute `path` with links resolved, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|start| {
        let rest = path.strip_prefix(start).ok()?;
        Some(start.canonicalize().ok()?.join(rest))
    });
    normalize(resolved.as_deref().unwrap_or(path))
}

/// A path from a file that may have been written on Windows, normalized.
pub fn typed_path(text: &str) -> PathBuf {
    normalize(Path::new(&text.replace('\\', "/")))
}

/// The way from the folder `from` to `path`. Both are absolute and normalized.
pub fn relative(path: &Path, from: &Path) -> PathBuf {
    let (to, from) = (path.components(), from.components());
    let shared = zip(to.clone(), from.clone())
        .take_while(|(a, b)| a == b)
        .count();
    let up = from.skip(shared).map(|_| Component::ParentDir);
    normalize(&PathBuf::from_iter(up.chain(to.skip(shared))))
}

/// The last part of `path`; empty if it has none.
pub fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// For `serialize_with`: serde itself refuses a path that is not UTF-8.
pub fn serialize_lossily<S: serde::Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    to.collect_str(&path.display())
}
/// Whether a part of the relative `path` starts with a dot.
pub fn is_hidden(path: &Path) -> bool {
    (path.iter()).any(|name| name.as_encoded_bytes().starts_with(b"."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_worked_out_without_the_file_system() {
        assert_eq!(normalize(Path::new("./a/../../b/")), Path::new("../b"));
        assert_eq!(normalize(Path::new("a/..")), Path::new("."));
        assert_eq!(
            relative(Path::new("/w/qa/t"), Path::new("/w/shop")),
            Path::new("../qa/t")
        );
        assert_eq!(relative(Path::new("/w"), Path::new("/w")), Path::new("."));
    }
}
