//! `pom.xml`.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::events::Event;

use crate::base::files;

/// Its elements, in the order in which they start.
pub struct Pom(Vec<PomElement>);

struct PomElement {
    name: String,
    text: String,
    parent: Option<usize>,
}

impl Pom {
    /// `None` if `dir` has none. One that is broken is read as far as its fault.
    pub fn read(dir: &Path) -> Option<Self> {
        let text = files::read_text(&dir.join("pom.xml")).ok()??;
        let mut reader = Reader::from_str(&text);
        let (mut elements, mut open) = (Vec::<PomElement>::new(), None::<usize>);
        loop {
            match (reader.read_event(), open) {
                (Ok(Event::Start(tag)), parent) => {
                    open = Some(elements.len());
                    let name = tag.local_name().as_ref().to_owned();
                    elements.push(PomElement {
                        name,
                        text: String::new(),
                        parent,
                    });
                }
                (Ok(Event::Text(text)), Some(at)) => elements[at].text.push_str(text.trim()),
                (Ok(Event::End(_)), Some(at)) => open = elements[at].parent,
                (Ok(Event::Eof) | Err(_), _) => return Some(Self(elements)),
                _ => {}
            }
        }
    }

    /// The text of each element, after the names of the elements from it up to the root.
    pub fn texts(&self) -> impl Iterator<Item = (Vec<&str>, &str)> {
        self.0.iter().map(|element| {
            let way = std::iter::successors(Some(element), |it| Some(&self.0[it.parent?]));
            (way.map(|it| &*it.name).collect(), &*element.text)
        })
    }

    pub fn has_modules(&self) -> bool {
        self.0
            .iter()
            .any(|it| it.name == "module" || it.name == "subproject")
    }

    /// Whether `word` is part of an element's name or text.
    pub fn mentions(&self, word: &str) -> bool {
        self.0
            .iter()
            .any(|it| it.name.contains(word) || it.text.contains(word))
    }

    /// Whether the phase `test` holds more than Surefire's one default execution.
    pub fn adds_to_test_phase(&self) -> bool {
        let beside_surefire = Vec::from_iter(
            self.0
                .iter()
                .filter(|it| it.text == "maven-surefire-plugin")
                .map(|it| it.parent),
        );
        self.0.iter().any(|it| match &*it.name {
            "phase" => it.text == "test",
            "execution" => it
                .parent
                .is_some_and(|list| beside_surefire.contains(&self.0[list].parent)),
            _ => false,
        })
    }
}
