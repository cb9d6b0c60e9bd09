//! A report file as a stream of UTF-8, and what can be wrong with one.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::error::Category;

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
    #[error("is not a JUnit, TRX, NUnit, xUnit, CTRF, TAP or Jest-style report")]
    Foreign,
    #[error("{}; have it written as UTF-8", files::NOT_TEXT)]
    NotText,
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
    let text = files::decode_stream(File::open(path)?.take(REPORT_LIMIT));
    let mut text = BufReader::with_capacity(CHUNK as usize, text);
    if files::starts_with_nul(text.fill_buf()?) {
        return Err(Flaw::NotText);
    }
    Ok(text)
}

pub fn json<T: DeserializeOwned>(source: impl Read) -> Result<T, Flaw> {
    json_or(source, |_| Flaw::Foreign)
}

/// `misfit` makes the flaw of sound JSON that is no `T`, from the words that say why.
pub fn json_or<T: DeserializeOwned>(
    source: impl Read,
    misfit: fn(String) -> Flaw,
) -> Result<T, Flaw> {
    serde_json::from_reader(BufReader::new(source)).map_err(|error| match error.classify() {
        Category::Eof => Flaw::Truncated,
        Category::Data => misfit(error.to_string()),
        Category::Syntax => Flaw::Malformed(error.to_string()),
        Category::Io => Flaw::Unreadable(error.to_string()),
    })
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
        while line.pop_if(|byte| b"\r\n".contains(byte)).is_some() {}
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
