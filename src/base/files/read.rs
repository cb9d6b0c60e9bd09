//! Reading regular files within a limit, in the encodings that editors save.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::error::InputError;

pub const MIB: u64 = 1024 * 1024;

/// The most that a Markdown file, manifest or CI file may hold.
pub const TEXT_LIMIT: u64 = 8 * MIB;

/// Reads a text file as a clean one would read: UTF-8, no BOM, `\n` line ends. `None` if it is not there.
pub fn read_text(path: &Path) -> Result<Option<String>, InputError> {
    Ok(read_bytes(path, TEXT_LIMIT)?.map(decode))
}

/// For a file that is only searched for signs: one that cannot be read has none.
pub fn text_or_empty(path: &Path) -> String {
    read_text(path).ok().flatten().unwrap_or_default()
}

/// What `dir` holds, sorted; nothing if it cannot be listed.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    entries_named(dir, |_| true)
}

/// Those of [`entries`] with a wanted name.
pub fn entries_named(dir: &Path, is_wanted: impl Fn(&OsStr) -> bool) -> Vec<PathBuf> {
    let listing = fs::read_dir(dir).into_iter().flatten().flatten();
    let names = listing.map(|entry| entry.file_name());
    let wanted = names.filter(|name| is_wanted(name));
    let mut paths: Vec<_> = wanted.map(|name| dir.join(name)).collect();
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}

/// Reads a regular file of at most `limit` bytes. `None` if it is not there.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>, InputError> {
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
        Err(error) => return Err(unreadable(path, &error)),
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
    let file = File::open(path).map_err(|error| unreadable(path, &error))?;
    read_bounded(file, path, limit).map(Some)
}

/// Reads `source`, which messages call `name`, to its end.
pub fn read_bounded(source: impl Read, name: &Path, limit: u64) -> Result<Vec<u8>, InputError> {
    let mut bytes = Vec::new();
    let length = source
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(name, &error))?;
    if length as u64 > limit {
        return Err(too_large(name, limit));
    }
    Ok(bytes)
}

fn unreadable(path: &Path, error: &io::Error) -> InputError {
    InputError::new(
        path,
        format!("cannot be read: {error}"),
        "Check the file and its permissions.",
    )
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
}
