//! Bounded reading of the files that people edit, atomic writing, and path arithmetic.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::error::InputError;

pub const MIB: u64 = 1024 * 1024;

/// The most that a Markdown file, manifest or CI file may hold.
pub const TEXT_LIMIT: u64 = 8 * MIB;

/// Reads a text file as a clean one would read: UTF-8, no BOM, `\n` line ends. `None` if it is not there.
pub fn read_text(path: &Path) -> Result<Option<String>, InputError> {
    Ok(read_bytes(path, TEXT_LIMIT)?.map(decode))
}

/// Reads a regular file of at most `limit` bytes. `None` if it is not there.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, InputError> {
    let unreadable = |error: io::Error| {
        InputError::new(
            path,
            format!("cannot be read: {error}"),
            "Check the file and its permissions.",
        )
    };
    // Asked before opening, because opening a FIFO waits for a writer.
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if is_absent(&error) && path.is_symlink() => {
            return Err(InputError::new(
                path,
                "is a link to a file that does not exist",
                "Mend or remove the link.",
            ));
        }
        Err(error) if is_absent(&error) => return Ok(None),
        Err(error) => return Err(unreadable(error)),
    };
    if !metadata.is_file() {
        return Err(InputError::new(
            path,
            "is not a regular file",
            "Replace it with one, or remove it.",
        ));
    }
    if metadata.len() > limit {
        return Err(too_large(path, limit));
    }
    read_bounded(File::open(path).map_err(unreadable)?, path, limit).map(Some)
}

/// Reads `source`, which messages call `name`, to its end.
pub fn read_bounded(source: impl Read, name: &Path, limit: u64) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    let length = source
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| {
            InputError::new(
                name,
                format!("cannot be read: {error}"),
                "Check the file and try again.",
            )
        })?;
    if length as u64 > limit {
        return Err(too_large(name, limit));
    }
    Ok(bytes)
}

fn too_large(path: &Path, limit: u64) -> InputError {
    InputError::new(
        path,
        format!("is larger than the limit of {} MiB", limit / MIB),
        "Make it smaller.",
    )
}

fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
}

/// Turns the bytes that an editor saved into text: UTF-8 or UTF-16, else Windows-1252.
pub fn decode(bytes: Vec<u8>) -> String {
    let text = match evident_encoding(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        None => String::from_utf8(bytes).unwrap_or_else(|error| {
            encoding_rs::WINDOWS_1252
                .decode(error.as_bytes())
                .0
                .into_owned()
        }),
    };
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text
    }
}

/// The encoding that a text's first bytes give away: by a BOM, or by the zeros of UTF-16.
pub fn evident_encoding(start: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let by_bom = encoding_rs::Encoding::for_bom(start).map(|(encoding, _)| encoding);
    by_bom.or(match start {
        [1..=255, 0, _, 0, ..] => Some(encoding_rs::UTF_16LE),
        [0, 1..=255, 0, _, ..] => Some(encoding_rs::UTF_16BE),
        _ => None,
    })
}

/// Parses `text`, the content of `path`, as JSON.
pub fn parse_json<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, InputError> {
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message
            .rsplit_once(" at line ")
            .map_or(&*message, |(cause, _)| cause);
        InputError::new(
            path,
            format!("invalid JSON: {cause}"),
            "Correct the file and try again.",
        )
        .at_line(error.line().max(1))
    })
}

/// Parses `text`, the content of `path`, as TOML.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, InputError> {
    toml::from_str(text).map_err(|error| toml_error(path, text, &error))
}

/// Places a TOML syntax error in `text`, the content of `path`.
pub fn toml_error(path: &Path, text: &str, error: &toml::de::Error) -> InputError {
    let cause = format!("invalid TOML: {}", error.message().trim());
    let line = line_of(text, error.span().map_or(0, |span| span.start));
    let source = text.lines().nth(line - 1).unwrap_or_default();
    let next_step = if source.contains(['“', '”', '‘', '’']) {
        "Use straight quotes."
    } else {
        "Correct the file and try again."
    };
    InputError::new(path, cause, next_step).at_line(line)
}

/// Writes `path` whole or not at all, and creates its folders.
pub fn write_whole(path: &Path, content: &[u8]) -> Result<(), InputError> {
    let write = || -> io::Result<()> {
        // A link is written through, as a shell's `>` would.
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&path).ok();
        if existing
            .as_ref()
            .is_some_and(|existing| !existing.is_file())
        {
            return Err(io::Error::other("it is not a regular file"));
        }
        let draft = draft_of(&path, content)?;
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(draft.persist(&path).map(drop)?)
    };
    write().map_err(|error| unwritable(path, &error))
}

/// As [`write_whole`], but false and without effect if something is at `path`.
pub fn write_new(path: &Path, content: &[u8]) -> Result<bool, InputError> {
    let draft = draft_of(path, content).map_err(|error| unwritable(path, &error))?;
    match draft.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(refusal) => Err(unwritable(path, &refusal.error)),
    }
}

/// A file with `content` beside `path`.
fn draft_of(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let dir = path
        .parent()
        .filter(|dir| !dir.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(dir)?;
    let mut draft = tempfile::Builder::new()
        .prefix(".regress-")
        .permissions(fs::Permissions::from_mode(0o666))
        .tempfile_in(dir)?;
    draft.write_all(content)?;
    draft.as_file().sync_data()?;
    Ok(draft)
}

pub fn unwritable(path: &Path, error: &io::Error) -> InputError {
    InputError::new(
        path,
        format!("cannot be written: {error}"),
        "Check the path, its permissions and the free space.",
    )
}

/// The line, counted from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
}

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
    let shared = path
        .components()
        .zip(from.components())
        .take_while(|(a, b)| a == b)
        .count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    normalize(
        &up.chain(path.components().skip(shared))
            .collect::<PathBuf>(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_decodes_alike() {
        let text = "a — é\r\nb\r\n";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [
            text.as_bytes().to_vec(),
            [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
            little,
            big,
            b"a \x97 \xE9\rb\r".to_vec(),
        ] {
            assert_eq!(decode(bytes), "a — é\nb\n");
        }
    }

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
