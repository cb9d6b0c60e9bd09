//! A report file as a stream of UTF-8, and what can be wrong with one.

use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::sync::LazyLock;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, WINDOWS_1252};
use regex::bytes::Regex;

use crate::base::files::{self, MIB};

const REPORT_LIMIT: u64 = 1024 * MIB;
pub const MAX_NESTING: usize = 256;
pub const CHUNK: u64 = 64 * 1024;

/// The rest of a longer line is not read.
const LONGEST_LINE: u64 = MIB;

/// Why a report does not give all results. It reads as the end of a sentence about the file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, serde::Serialize, serde::Deserialize)]
pub enum Flaw {
    #[error("is empty")]
    Empty,
    #[error("is cut off before its end")]
    Truncated,
    #[error("is not a JUnit XML, TAP or Jest-style JSON report")]
    Foreign,
    #[error("is malformed: {0}")]
    Malformed(String),
    #[error("counts tests but lists none")]
    Unlisted,
    #[error("is larger than the limit of {} MiB", REPORT_LIMIT / MIB)]
    TooLarge,
    #[error("nests suites past the limit of {MAX_NESTING} levels")]
    TooDeep,
    #[error("cannot be read: {0}")]
    Unreadable(String),
}

impl From<io::Error> for Flaw {
    fn from(error: io::Error) -> Self {
        Self::Unreadable(error.to_string())
    }
}

pub fn open(path: &Path) -> Result<impl BufRead + use<>, Flaw> {
    // Asked before opening, because opening a FIFO waits for a writer.
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(Flaw::Unreadable("it is not a regular file".to_owned()));
    }
    if metadata.len() > REPORT_LIMIT {
        return Err(Flaw::TooLarge);
    }
    Ok(Decoded::new(File::open(path)?.take(REPORT_LIMIT)))
}

/// Whether the file at `path` holds one of `texts`. A line end is put before its first line.
pub fn holds_any(path: &Path, texts: &[&str]) -> bool {
    let Ok(mut file) = File::open(path) else {
        return false;
    };
    let overlap = texts.iter().map(|text| text.len()).max().unwrap_or(0);
    let mut window = vec![b'\n'];
    while file
        .by_ref()
        .take(CHUNK)
        .read_to_end(&mut window)
        .is_ok_and(|length| length > 0)
    {
        if (texts.iter()).any(|text| memchr::memmem::find(&window, text.as_bytes()).is_some()) {
            return true;
        }
        window.drain(..window.len().saturating_sub(overlap));
    }
    false
}

/// The lines of `source`, without terminal escapes.
pub fn lines(mut source: impl BufRead) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        source
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|length| *length > 0)?;
        if !line.ends_with(b"\n") {
            source.skip_until(b'\n').ok()?;
        }
        line.truncate(
            line.iter()
                .rposition(|byte| !b"\r\n".contains(byte))
                .map_or(0, |at| at + 1),
        );
        if line
            .iter()
            .any(|byte| byte.is_ascii_control() && *byte != b'\t')
        {
            line = anstream::adapter::strip_bytes(&line).into_vec();
            line.pop_if(|byte| *byte == b'\r');
        }
        Some(
            String::from_utf8(line)
                .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
        )
    })
}

/// Text in any encoding, as UTF-8 with `\n` line ends and no BOM. A byte that is invalid is read as Windows-1252.
pub struct Decoded<R> {
    source: R,
    decoder: Option<Decoder>,
    text: String,
    consumed: usize,
    has_ended: bool,
    ended_in_return: bool,
    /// The last bytes of the chunk before, where an invalid sequence may start.
    raw: Vec<u8>,
}

impl<R: Read> Decoded<R> {
    pub fn new(source: R) -> Self {
        Self {
            source,
            decoder: None,
            text: String::new(),
            consumed: 0,
            has_ended: false,
            ended_in_return: false,
            raw: Vec::new(),
        }
    }

    fn unify_line_ends(&mut self) {
        self.consumed = usize::from(self.ended_in_return && self.text.starts_with('\n'));
        self.ended_in_return = self.text.ends_with('\r');
        if self.text.contains('\r') {
            self.text = self.text.replace("\r\n", "\n").replace('\r', "\n");
        }
    }

    fn decode_chunk(&mut self) -> io::Result<()> {
        self.raw.drain(..self.raw.len().saturating_sub(8));
        let mut at = self.raw.len();
        self.has_ended = self
            .source
            .by_ref()
            .take(CHUNK)
            .read_to_end(&mut self.raw)?
            == 0;
        let decoder = self
            .decoder
            .get_or_insert_with(|| encoding_of(&self.raw).new_decoder());
        self.text.clear();
        loop {
            self.text.reserve(CHUNK as usize);
            let (result, read) = decoder.decode_to_string_without_replacement(
                &self.raw[at..],
                &mut self.text,
                self.has_ended,
            );
            at += read;
            match result {
                DecoderResult::InputEmpty => return Ok(()),
                DecoderResult::OutputFull => {}
                DecoderResult::Malformed(length, after) => {
                    let end = at.saturating_sub(after.into());
                    let invalid = &self.raw[end.saturating_sub(length.into())..end];
                    self.text
                        .push_str(&WINDOWS_1252.decode_without_bom_handling(invalid).0);
                }
            }
        }
    }
}

fn encoding_of(start: &[u8]) -> &'static Encoding {
    static DECLARATION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?-u)\A\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)"#).ok());
    // Files that claim Latin-1, ASCII or UTF-16 are often UTF-8, and true Latin-1 is read right either way.
    let declared = || {
        let label = DECLARATION.as_ref()?.captures(start)?.get(1)?;
        Encoding::for_label(label.as_bytes())
            .filter(|encoding| encoding.output_encoding() != UTF_8 && *encoding != WINDOWS_1252)
    };
    files::evident_encoding(start)
        .or_else(declared)
        .unwrap_or(UTF_8)
}

impl<R: Read> BufRead for Decoded<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        while self.consumed >= self.text.len() && !self.has_ended {
            self.decode_chunk()?;
            self.unify_line_ends();
        }
        Ok(self
            .text
            .as_bytes()
            .get(self.consumed..)
            .unwrap_or_default())
    }

    fn consume(&mut self, amount: usize) {
        self.consumed += amount;
    }
}

impl<R: Read> Read for Decoded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(buffer)?;
        self.consume(length);
        Ok(length)
    }
}
