//! The text in XML that is not quite well formed. No entity is expanded but the five of XML itself.

use std::borrow::Cow;
use std::io::BufRead;
use std::time::Duration;

use quick_xml::events::BytesStart;

use super::message::{CUT, LONGEST_TEXT};
use super::source::Flaw;

/// A parser that leaves it to its caller to match the ends of elements.
pub fn reader<R: BufRead>(source: R) -> quick_xml::Reader<R> {
    let mut xml = quick_xml::Reader::from_reader(source);
    let config = xml.config_mut();
    config.allow_dangling_amp = true;
    config.allow_unmatched_ends = true;
    config.check_end_names = false;
    xml
}

/// The attributes of `tag` that can be made out.
pub fn attributes<'a>(tag: &'a BytesStart) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
    let mut all = tag.html_attributes();
    all.with_checks(false);
    all.flatten().map(|attribute| {
        let value = if attribute.value.contains('&') {
            Cow::Owned(unescape(&attribute.value))
        } else {
            attribute.value
        };
        (attribute.key.0, value)
    })
}

/// The start of the text of the `element` that was just opened, and whether its test case ended first.
///
/// The parser is not asked: it would hold a whole log in memory, and take a stray `<` in it for a tag.
pub fn text_until_end(source: &mut impl BufRead, element: &str) -> Result<(String, bool), Flaw> {
    const CASE_END: &[u8] = b"</testcase>";
    let own_end = ["</", element, ">"].concat();
    let mut kept = Vec::new();
    let (mut recent, mut is_in_cdata) = (0u128, false);
    loop {
        let chunk = source.fill_buf()?;
        if chunk.is_empty() {
            return Err(Flaw::Truncated);
        }
        let end = chunk.iter().position(|&byte| {
            if is_in_cdata || !byte.is_ascii_whitespace() {
                recent = recent << 8 | u128::from(byte);
            }
            let follows = |text: &[u8]| recent.to_be_bytes().ends_with(text);
            match byte {
                b'[' => is_in_cdata |= follows(b"<![CDATA["),
                b'>' if is_in_cdata => is_in_cdata = !follows(b"]]>"),
                b'>' => return follows(own_end.as_bytes()) || follows(CASE_END),
                _ => {}
            }
            false
        });
        let length = end.map_or(chunk.len(), |end| end + 1);
        kept.extend_from_slice(&chunk[..length.min(LONGEST_TEXT - kept.len())]);
        source.consume(length);
        if end.is_some() {
            let raw = String::from_utf8_lossy(&kept);
            let raw = raw
                .rsplit_once("</")
                .filter(|_| kept.len() < LONGEST_TEXT)
                .map_or(&*raw, |(text, _)| text);
            let mark = if kept.len() < LONGEST_TEXT { "" } else { CUT };
            return Ok((
                content(raw) + mark,
                recent.to_be_bytes().ends_with(CASE_END),
            ));
        }
    }
}

fn content(mut raw: &str) -> String {
    let mut text = String::new();
    while let Some((escaped, rest)) = raw.split_once("<![CDATA[") {
        let (literal, rest) = rest.split_once("]]>").unwrap_or((rest, ""));
        text.extend([&unescape(escaped), literal]);
        raw = rest;
    }
    text + &unescape(raw)
}

/// A reference that means nothing stays as it was written.
fn unescape(raw: &str) -> String {
    let mut pieces = raw.split('&');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let resolved = piece
            .split_once(';')
            .and_then(|(name, rest)| Some((character(name)?, rest)));
        let (character, rest) = resolved.unwrap_or(('&', piece));
        text.push(character);
        text.push_str(rest);
    }
    text
}

fn character(reference: &str) -> Option<char> {
    let Some(number) = reference.strip_prefix('#') else {
        return quick_xml::escape::resolve_xml_entity(reference)?
            .chars()
            .next();
    };
    let (digits, radix) = number
        .strip_prefix(['x', 'X'])
        .map_or((number, 10), |digits| (digits, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}

/// A time in any locale: the last point or comma is the decimal one.
pub fn seconds(text: &str) -> Option<Duration> {
    let number = text.parse().ok().or_else(|| {
        let text = Some(text.trim().trim_end_matches('s')).filter(|text| !text.is_empty())?;
        let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, "0"));
        let whole = whole.replace(|c: char| c.is_whitespace() || ".,'".contains(c), "");
        format!("{whole}.{fraction}").parse().ok()
    })?;
    Duration::try_from_secs_f64(number).ok()
}
