//! Reads an XML report as a stream of small trees, one for each record in it.

use std::io::BufRead;
use std::time::Duration;

use quick_xml::events::{BytesStart, Event};

use super::source::{Flaw, MAX_NESTING};
use super::{FailureText, message, xml};
use crate::base::words::lists;

#[derive(Debug, Default)]
pub struct Element {
    pub name: String,
    attributes: Vec<(String, String)>,
    text: String,
    children: Vec<Element>,
}

/// The elements of a format, as lists with spaces.
pub struct Vocabulary {
    /// Handed over as they end, and so missing from the elements around them.
    pub records: &'static str,
    /// Those that hold text.
    pub texts: &'static str,
}

impl Element {
    fn new(tag: &BytesStart) -> Self {
        let own = |(key, value): (&str, std::borrow::Cow<str>)| (key.to_owned(), value.into());
        Self {
            name: local_name(tag.name().0).to_owned(),
            attributes: xml::attributes(tag).map(own).collect(),
            ..Self::default()
        }
    }

    /// Empty if it is missing.
    pub fn attribute(&self, name: &str) -> &str {
        let found = self.attributes.iter().find(|(key, _)| key == name);
        found.map_or("", |(_, value)| value.trim())
    }

    /// The sum of the attributes `names`.
    pub fn count(&self, names: &[&str]) -> usize {
        let counts = names.iter().flat_map(|name| self.attribute(name).parse());
        counts.fold(0, usize::saturating_add)
    }

    pub fn seconds(&self, attribute: &str) -> Option<Duration> {
        xml::seconds(self.attribute(attribute))
    }

    pub fn children<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// The first element at `path` below it.
    pub fn find(&self, path: &[&str]) -> Option<&Self> {
        path.iter().try_fold(self, |parent, name| {
            parent.children.iter().find(|child| child.name == *name)
        })
    }

    /// Empty if there is no element at `path`.
    pub fn text(&self, path: &[&str]) -> String {
        (self.find(path)).map_or(String::new(), |found| message::plain(&found.text))
    }

    /// Its `<failure>`, as NUnit and xUnit both write it.
    pub fn failure(&self) -> FailureText {
        FailureText {
            message: self.text(&["failure", "message"]),
            trace: self.text(&["failure", "stack-trace"]),
        }
    }
}

fn local_name(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

/// The name of the first element in `head`, which is the start of a file.
pub fn root(head: &[u8]) -> Option<String> {
    let mut xml = quick_xml::Reader::from_reader(head);
    loop {
        match xml.read_event().ok()? {
            Event::Start(tag) | Event::Empty(tag) => return Some(local_name(tag.name().0).into()),
            Event::Eof => return None,
            _ => {}
        }
    }
}

/// Hands over each record, with the elements that are open around it.
pub fn read(
    source: impl BufRead,
    vocabulary: &Vocabulary,
    mut each: impl FnMut(Element, &[Element]),
) -> Result<(), Flaw> {
    let mut xml = xml::reader(source);
    let (mut open, mut buffer) = (Vec::<Element>::new(), Vec::new());
    loop {
        buffer.clear();
        let ended = match xml.read_event_into(&mut buffer) {
            Ok(Event::Start(tag)) if lists(vocabulary.texts, local_name(tag.name().0)) => Element {
                text: xml::text_until_end(&mut xml.stream(), tag.name().0)?.0,
                ..Element::new(&tag)
            },
            Ok(Event::Start(_)) if open.len() > MAX_NESTING => return Err(Flaw::TooDeep),
            Ok(Event::Start(tag)) => {
                open.push(Element::new(&tag));
                continue;
            }
            Ok(Event::Empty(tag)) => Element::new(&tag),
            Ok(Event::End(tag)) => {
                let name = local_name(tag.name().0);
                let unopened = || Flaw::Malformed(format!("</{name}> ends no open element"));
                open.pop_if(|last| last.name == name).ok_or_else(unopened)?
            }
            Ok(Event::Eof) if open.is_empty() => return Ok(()),
            Ok(Event::Eof) => return Err(Flaw::Truncated),
            Ok(_) => continue,
            Err(quick_xml::Error::Io(error)) => return Err(Flaw::Unreadable(error.to_string())),
            Err(_) if xml.stream().fill_buf()?.is_empty() => return Err(Flaw::Truncated),
            Err(error) => return Err(Flaw::Malformed(error.to_string())),
        };
        if lists(vocabulary.records, &ended.name) {
            each(ended, &open);
        } else if let Some(parent) = open.last_mut() {
            parent.children.push(ended);
        }
    }
}
