//! From a function in the text that V8 ran, to the places in its source that it stems from.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use regex::regex;
use serde::Deserialize;

use super::{CompiledFunction, SourcePlace};
use crate::base::files;
use crate::source::parts::Point;

const MAP_MARK: &str = "//# sourceMappingURL=";

pub struct CompiledTexts<'a> {
    folder: &'a Path,
    /// `None` for a text that cannot be led back.
    known: HashMap<(PathBuf, Option<String>), Option<CompiledText>>,
}

struct CompiledText {
    /// The length of the function head that a runner has put in front.
    wrapper: u32,
    /// In UTF-16 units, from the end of the wrapper.
    line_starts: Vec<u32>,
    /// Places in this text with their origins, sorted. `None` if it is the source itself.
    origins: Option<Vec<(Point, Point)>>,
}

impl<'a> CompiledTexts<'a> {
    pub fn new(folder: &'a Path) -> Self {
        let known = HashMap::new();
        Self { folder, known }
    }

    fn text(&mut self, file: &Path, name: &Option<String>) -> Option<&CompiledText> {
        let key = (file.to_owned(), name.clone());
        let text = self.known.entry(key).or_insert_with(|| {
            let source = files::text_or_empty(file);
            match name {
                Some(name) => {
                    CompiledText::new(&files::text_or_empty(&self.folder.join(name)), &source)
                }
                None => CompiledText::new(&source, &source),
            }
        });
        text.as_ref()
    }

    /// Where the code at `point` of `file` lies in the text `name`, if anywhere. `None` if that cannot be led back.
    pub fn offset_of(
        &mut self,
        file: &Path,
        name: &Option<String>,
        point: Point,
    ) -> Option<Option<u32>> {
        let text = self.text(file, name)?;
        let place = text.origins.as_ref().map_or(Some(point), |origins| {
            let on_line = origins
                .iter()
                .filter(|(_, it)| it.0 == point.0 && *it >= point);
            on_line.min_by_key(|(_, it)| *it).map(|(place, _)| *place)
        });
        let start = |line: u32| text.line_starts.get(line as usize);
        Some(place.and_then(|(line, column)| (text.wrapper + start(line)?).checked_add(column)))
    }

    pub(super) fn place_of(&mut self, function: &CompiledFunction) -> SourcePlace {
        self.text(&function.file, &function.text)
            .map_or(SourcePlace::Unknown, |text| SourcePlace::Points {
                points: text.points_of(&function.spans),
                name: function.name.clone(),
            })
    }
}

impl CompiledText {
    fn new(text: &str, source: &str) -> Option<Self> {
        // Jest before version 30, and Vitest.
        let wrapper = regex!(
            r#"^(\(\{"Object\.<anonymous>":function\([^)]*\)\{|'use strict';async \([^)]*\)=>\{\{)"#
        );
        let wrapper = wrapper.find(text).map_or(0, |found| found.end());
        let code = &text[wrapper..];
        let lengths = || code.split_inclusive('\n').map(utf16_length);
        // Stripping types leaves all else in its place.
        let is_in_place = || {
            let own = code.split("\n\n//# sourceURL=").next().unwrap_or_default();
            own.lines()
                .map(utf16_length)
                .eq(source.lines().map(utf16_length))
                && !own.contains(MAP_MARK)
        };
        let origins = match code.starts_with(source) || is_in_place() {
            true => None,
            // The map would lead on to what the source itself was built from.
            false if source.contains(MAP_MARK) => return None,
            false => Some(origins(code)?),
        };
        let starts = lengths().scan(0, |end, length| Some(std::mem::replace(end, *end + length)));
        Some(Self {
            wrapper: wrapper as u32,
            line_starts: starts.collect(),
            origins,
        })
    }

    fn point_at(&self, offset: u32) -> Point {
        let offset = offset.saturating_sub(self.wrapper);
        let line = (self.line_starts.partition_point(|&start| start <= offset)).saturating_sub(1);
        (
            line as u32,
            offset - self.line_starts.get(line).unwrap_or(&0),
        )
    }

    /// Empty for the runner's wrapper, and for what a compiler has added.
    fn points_of(&self, spans: &[u32]) -> Vec<Point> {
        let (spans, _) = spans.as_chunks::<2>();
        match (&self.origins, spans.first()) {
            (_, None) => Vec::new(),
            (_, Some(&[start, _])) if start < self.wrapper => Vec::new(),
            (None, Some(&[start, _])) => vec![self.point_at(start)],
            (Some(origins), Some(_)) => {
                let first_from = |offset| {
                    let point = self.point_at(offset);
                    origins.partition_point(|(place, _)| *place < point)
                };
                let within = |&[start, end]: &[u32; 2]| {
                    origins
                        .get(first_from(start)..first_from(end))
                        .unwrap_or_default()
                };
                spans
                    .iter()
                    .flat_map(within)
                    .map(|(_, origin)| *origin)
                    .collect()
            }
        }
    }
}

fn utf16_length(text: &str) -> u32 {
    match text.is_ascii() {
        true => text.len() as u32,
        false => text.encode_utf16().count() as u32,
    }
}

/// What the source map at the end of `code` says, if it is of one source.
fn origins(code: &str) -> Option<Vec<(Point, Point)>> {
    #[derive(Deserialize)]
    struct SourceMap {
        sources: Vec<Option<String>>,
        mappings: String,
    }
    let (_, address) = code.rsplit_once(MAP_MARK)?;
    let (_, encoded) = address.lines().next()?.split_once("base64,")?;
    let map: SourceMap =
        serde_json::from_slice(&STANDARD_PAD_INDIFFERENT.decode(encoded.trim_end()).ok()?).ok()?;
    let mut origins = Vec::new();
    let (mut origin_line, mut origin_column) = (0_i64, 0_i64);
    for (line, segments) in (0..).zip(map.mappings.split(';')) {
        let mut column = 0_i64;
        for segment in segments.split(',').filter(|it| !it.is_empty()) {
            let mut digits = segment.bytes();
            column = column.checked_add(vlq::decode(&mut digits).ok()?)?;
            if let [Ok(_source), Ok(lines), Ok(columns)] =
                [(); 3].map(|()| vlq::decode(&mut digits))
            {
                origin_line = origin_line.checked_add(lines)?;
                origin_column = origin_column.checked_add(columns)?;
                let origin = (origin_line.try_into().ok()?, origin_column.try_into().ok()?);
                origins.push(((line, column.try_into().ok()?), origin));
            }
        }
    }
    origins.sort();
    (map.sources.len() == 1 && !origins.is_empty()).then_some(origins)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_leads_to_the_origins_within_it() {
        let map =
            STANDARD_PAD_INDIFFERENT.encode(r#"{"sources":["a.ts"],"mappings":"AAAA,IAEE;AACA"}"#);
        let text = format!(
            "'use strict';async (a)=>{{{{one two\nthree\n{MAP_MARK}data:application/json;base64,{map}\n}}}}"
        );
        let text = CompiledText::new(&text, "other").unwrap();
        assert_eq!(text.points_of(&[30, 36]), [(2, 2), (3, 2)]);
        assert_eq!(text.points_of(&[13, 36]), []);
    }

    #[test]
    fn a_changed_text_without_a_map_leads_nowhere() {
        assert!(CompiledText::new("var a = 1, b;", "let a = 1;").is_none());
        let stripped = CompiledText::new("é\nlet a    = 1;", "é\nlet a: T = 1;").unwrap();
        assert_eq!(stripped.points_of(&[6, 7]), [(1, 4)]);
    }
}
