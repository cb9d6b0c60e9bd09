//! Tells the files that lie beside reports from reports, so that all others must be read.

use std::io::BufRead;
use std::path::Path;

use super::source;
use crate::base::files;
use crate::base::words::lists;

/// Pictures, recordings, logs, pages, archives, dumps and coverage.
const ENDINGS: &str = "png jpg jpeg gif webp svg ico pdf webm mp4 mov har log txt out err md html htm css js map woff woff2 ttf \
    zip gz dump dumpstream dmp hprof bin idx exec info lcov coverage profraw pyc properties";

/// The outermost elements of the XML files that tools write beside their reports.
const ROOTS: &str = "coverage CoverageSession report failsafe-summary checkstyle html svg";

/// The starts of reports, in whatever file.
const REPORT_STARTS: [&str; 4] = ["TAP version ", "1..", "ok 1", "not ok"];

pub fn is(file: &Path) -> bool {
    let start = source::open(file).ok().and_then(|mut text| {
        let chunk = text.fill_buf().ok()?;
        Some(String::from_utf8_lossy(&chunk[..chunk.len().min(1024)]).into_owned())
    });
    let start = start.as_deref().unwrap_or_default().trim_start();
    let mut elements = start
        .split('<')
        .skip(1)
        .filter(|tag| !tag.starts_with(['?', '!']));
    let root = elements
        .next()
        .and_then(|tag| tag.split([' ', '>', '/', '\n', '\t']).next());
    if let Some(root) = root.filter(|_| start.starts_with('<')) {
        return lists(ROOTS, root) || start.to_lowercase().starts_with("<!doctype html");
    }
    let name = files::name_of(file).to_lowercase();
    let ending = name.rsplit('.').next().unwrap_or_default();
    (name.starts_with('.') || lists(ENDINGS, ending))
        && !REPORT_STARTS.iter().any(|mark| start.starts_with(mark))
        && !(start.starts_with('{')
            && (start.contains("\"numFailedTests\"") || start.contains("\"CTRF\"")))
}
