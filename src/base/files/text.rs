//! From bytes to text: UTF-8, or UTF-16 by its byte-order mark. The mark is dropped, and lines end in `\n`.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::base::error::InputError;

/// It reads as the end of a sentence about a file.
pub const NOT_TEXT: &str = "is neither UTF-8 nor UTF-16 with a byte-order mark";

/// A byte that is invalid becomes U+FFFD.
pub fn decode(bytes: impl AsRef<[u8]>) -> String {
    with_unix_line_ends(UTF_8.decode(bytes.as_ref()).0)
}

/// A byte that is invalid is an error in `path`.
pub fn decode_strictly(path: &Path, bytes: &[u8]) -> Result<String, InputError> {
    let (text, _, has_invalid_bytes) = UTF_8.decode(bytes);
    let text = with_unix_line_ends(text);
    if has_invalid_bytes || starts_with_nul(bytes) {
        let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        return Err(not_text(path).at_line(super::line_of(&text, first)));
    }
    Ok(text)
}

/// As [`decode`], for a source that may not fit in memory.
pub fn decode_stream(source: impl Read) -> impl Read {
    let mut decoder = DecodeReaderBytesBuilder::new();
    UnixLineEnds {
        source: decoder
            .encoding(Some(UTF_8))
            .bom_override(true)
            .build(source),
        follows_return: false,
    }
}

/// No text does, but UTF-16 without its mark would otherwise pass for valid UTF-8.
pub fn starts_with_nul(bytes: &[u8]) -> bool {
    bytes.iter().take(2).any(|&byte| byte == 0)
}

pub fn not_text(path: &Path) -> InputError {
    InputError::new(path, NOT_TEXT, "Save it as UTF-8.")
}

fn with_unix_line_ends(text: Cow<str>) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

struct UnixLineEnds<R> {
    source: R,
    follows_return: bool,
}

impl<R: Read> Read for UnixLineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            // Filled as far as possible: readers tell a file's format by its first chunk.
            let mut chunk = self.source.by_ref().take(buffer.len() as u64);
            let length = io::copy(&mut chunk, &mut &mut *buffer)? as usize;
            if length == 0 || !(self.follows_return || buffer[..length].contains(&b'\r')) {
                return Ok(length);
            }
            let mut kept = 0;
            for at in 0..length {
                let byte = buffer[at];
                if !(byte == b'\n' && self.follows_return) {
                    buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                    kept += 1;
                }
                self.follows_return = byte == b'\r';
            }
            // No bytes would mean the end.
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn utf_8_and_marked_utf_16_are_text_and_nothing_else_is() {
        let text = "a — é\r\nb\r";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let path = Path::new("a");
        for bytes in [
            text.as_bytes().to_vec(),
            [b"\xEF\xBB\xBF", text.as_bytes()].concat(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
        ] {
            assert_eq!(decode_strictly(path, &bytes).unwrap(), "a — é\nb\n");
        }
        for bytes in [&little[..], &big, b"a\0b\0", b"a \x97 \xE9"] {
            assert_eq!(decode_strictly(path, bytes), Err(not_text(path).at_line(1)));
        }
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config())]

        #[test]
        fn a_stream_reads_as_the_whole_does(text in "[aé字🎉\r\n]{0,12}", is_utf16: bool, cut: prop::sample::Index) {
            let text = format!("\u{feff}{text}");
            let mut bytes: Vec<u8> = if is_utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into() };
            bytes.extend(b"\xE9!");
            let (start, rest) = bytes.split_at(cut.index(bytes.len()));
            let mut streamed = String::new();
            decode_stream(start.chain(rest)).read_to_string(&mut streamed)?;
            prop_assert_eq!(streamed, decode(&bytes));
        }
    }
}
