//! Adds a value to a JSON text and takes it out again, while every other byte stays. Comments are allowed.
//!
//! A container that is made here has a line break after its bracket, and one that was found empty gets none. So
//! [`JsonText::remove`] knows which of them go with their last value.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

pub struct JsonText {
    pub text: String,
    /// The same, with blanks for comments.
    bare: String,
}

/// A member of an object, or an element of an array.
#[derive(Clone)]
struct Child {
    /// That of an element is its index.
    key: String,
    /// Where it starts, with its key.
    start: usize,
    value: Range<usize>,
}

impl JsonText {
    pub fn parse(text: String) -> Result<Self, String> {
        let mut bare = text.replacen('\u{feff}', "   ", 1);
        json_strip_comments::strip(&mut bare).map_err(|it| it.to_string())?;
        serde_json::from_str::<Value>(&bare).map_err(|it| it.to_string())?;
        Ok(Self { text, bare })
    }

    pub fn value(&self) -> Value {
        serde_json::from_str(&self.bare).unwrap_or_default()
    }

    /// Adds `value` as the last of the container at `path`. For an object it has a `key`.
    pub fn append(&self, path: &[&str], key: Option<&str>, value: &Value) -> Option<Self> {
        let container = self.span(path)?;
        let last = self.children(&container)?.pop();
        let line = self.bare[..last.as_ref().map_or(container.start, |it| it.start)]
            .rsplit('\n')
            .next()?;
        let newline = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let indent = format!("{newline}{}", &line[..line.len() - line.trim_start().len()]);
        let key = key.map_or(String::new(), |key| format!("{}: ", Value::from(key)));
        let child = format!("{key}{value:#}").replace('\n', &indent);
        match last {
            Some(last) => {
                self.replaced(last.value.end..last.value.end, &format!(",{indent}{child}"))
            }
            None => self.replaced(container.start + 1..container.start + 1, &child),
        }
    }

    /// Takes out the value at `path`, and the containers that were made for it. The text is empty if all were.
    pub fn remove(&self, path: &[&str]) -> Option<Self> {
        let Some((key, outer)) = path.split_last() else {
            let (text, bare) = Default::default();
            return Some(Self { text, bare });
        };
        let container = self.span(outer)?;
        let children = self.children(&container)?;
        let at = children.iter().position(|it| it.key == *key)?;
        let (own, before) = (&children[at], at.checked_sub(1).map(|at| &children[at]));
        let has_comment = self.text.get(container.clone()) != self.bare.get(container.clone());
        match (before, children.get(at + 1)) {
            (_, Some(next)) => self.replaced(own.start..next.start, ""),
            (Some(before), None) => self.replaced(before.value.end..own.value.end, ""),
            (None, None) if own.start > container.start + 1 && !has_comment => self.remove(outer),
            (None, None) => self.replaced(own.start..own.value.end, ""),
        }
    }

    fn replaced(&self, span: Range<usize>, with: &str) -> Option<Self> {
        let (before, after) = (self.text.get(..span.start)?, self.text.get(span.end..)?);
        Self::parse([before, with, after].concat()).ok()
    }

    fn span(&self, path: &[&str]) -> Option<Range<usize>> {
        let whole = self.bare.len() - self.bare.trim_start().len()..self.bare.trim_end().len();
        path.iter().try_fold(whole, |outer, key| {
            let found = self.children(&outer)?.into_iter().find(|it| it.key == *key);
            found.map(|it| it.value)
        })
    }

    fn children(&self, container: &Range<usize>) -> Option<Vec<Child>> {
        let text = self.bare.get(container.clone())?;
        let mut values: Vec<(String, &RawValue)> =
            match serde_json::from_str::<Vec<&RawValue>>(text) {
                Ok(elements) => (0..)
                    .map(|at: usize| at.to_string())
                    .zip(elements)
                    .collect(),
                Err(_) => Vec::from_iter(serde_json::from_str::<HashMap<_, _>>(text).ok()?),
            };
        let offset = |value: &RawValue| value.get().as_ptr().addr() - self.bare.as_ptr().addr();
        values.sort_by_key(|(_, value)| offset(value));
        let mut end = container.start + 1;
        let child = |(key, value): (String, &RawValue)| {
            let gap = self.bare[end..].find(|c: char| c != ',' && !c.is_whitespace())?;
            let (start, value) = (end + gap, offset(value)..offset(value) + value.get().len());
            end = value.end;
            Some(Child { key, start, value })
        };
        values.into_iter().map(child).collect()
    }
}
