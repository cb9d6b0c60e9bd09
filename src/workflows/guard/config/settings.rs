//! Reads any configuration file as a flat list of values, each under its keys.

use std::path::Path;

use quick_xml::events::Event as XmlEvent;
use serde_saphyr::granit_parser::{Event, Parser};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::base::words::{mentions, name_parts};
use crate::source::outline::{CallChain, Grammar, NodeKind, Outline, SyntaxNode};

pub struct ConfigValue {
    /// From the outside in: sections, keys, or a Makefile's target.
    pub keys: Vec<String>,
    pub value: String,
    pub line: usize,
    /// A number for each block around it, such as a CI job or step, from the outside in.
    pub within: Vec<usize>,
}

impl ConfigValue {
    pub fn key(&self) -> &str {
        self.keys.last().map_or("", String::as_str)
    }

    /// The items of a list that is written as one value.
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        let entries = self.value.split([',', ' ', '"', '\'', '[', ']']);
        entries.filter(|entry| !entry.is_empty())
    }

    pub fn is_under(&self, words: &str) -> bool {
        self.keys.iter().any(|key| mentions(key, words))
    }
}

/// Reads two versions of the file at `path`. If its parser rejects one, both are read by lines, so that they compare.
pub fn read(path: &Path, texts: [&str; 2]) -> [Vec<ConfigValue>; 2] {
    let parse = |text: &str| match path.extension()?.to_str()? {
        "toml" => of_toml(text),
        "yml" | "yaml" => of_yaml(text),
        "json" | "jsonc" => Some(of_code(Grammar::JavaScript, &format!("({text}\n)"))),
        "xml" | "dist" => of_xml(text),
        "gradle" | "kts" => Some(of_gradle(text)),
        _ => Some(of_code(Grammar::of(path)?, text)),
    };
    match texts.map(parse) {
        [Some(before), Some(after)] => [before, after],
        _ => texts.map(of_lines),
    }
}

/// One value that a parser found. A text of several lines is a script or an INI file, and gives a setting for each.
fn of_scalar(keys: Vec<String>, value: &str, line: usize, within: Vec<usize>) -> Vec<ConfigValue> {
    if !value.contains('\n') {
        let value = value.trim().to_owned();
        return vec![ConfigValue {
            keys,
            value,
            line,
            within,
        }];
    }
    let nested = |inner: ConfigValue| ConfigValue {
        keys: [&keys[..], &inner.keys].concat(),
        line: line + inner.line - 1,
        within: within.clone(),
        ..inner
    };
    of_lines(value).into_iter().map(nested).collect()
}

fn of_toml(source: &str) -> Option<Vec<ConfigValue>> {
    let line_ends = Vec::from_iter(source.match_indices('\n').map(|(at, _)| at));
    let table = DeTable::parse(source).ok()?;
    let whole = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
    let (mut settings, mut pending) = (Vec::new(), vec![(Vec::new(), &whole)]);
    while let Some((keys, value)) = pending.pop() {
        match value.get_ref() {
            DeValue::Table(table) => {
                pending.extend(table.iter().map(|(key, value)| {
                    ([&keys[..], &[key.get_ref().to_string()]].concat(), value)
                }))
            }
            DeValue::Array(items) => pending.extend(items.iter().map(|item| (keys.clone(), item))),
            scalar => {
                let written = source.get(value.span())?;
                // A line end right after `"""` is no part of the value.
                let skipped = usize::from(written.as_bytes().get(3) == Some(&b'\n'));
                let line = 1 + line_ends.partition_point(|&end| end < value.span().start) + skipped;
                let text = scalar.as_str().unwrap_or(written);
                settings.extend(of_scalar(keys, text, line, Vec::new()));
            }
        }
    }
    settings.sort_by_key(|setting| setting.line);
    Some(settings)
}

/// A YAML list or mapping that is being read.
struct Collection {
    id: usize,
    is_mapping: bool,
    /// The key whose value comes next.
    key: Option<String>,
}

fn of_yaml(source: &str) -> Option<Vec<ConfigValue>> {
    let (mut settings, mut open) = (Vec::new(), Vec::<Collection>::new());
    for (id, parsed) in Parser::new_from_str(source).enumerate() {
        let (event, span) = parsed.ok()?;
        let text = match &event {
            Event::MappingStart { .. } | Event::SequenceStart { .. } => {
                let is_mapping = matches!(event, Event::MappingStart { .. });
                open.push(Collection {
                    id,
                    is_mapping,
                    key: None,
                });
                continue;
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => open.pop().and(None),
            Event::Scalar { value, .. } => Some(&**value),
            // What it stands for is read where that is defined.
            Event::Alias { .. } => None,
            _ => continue,
        };
        if let Some(mapping) = open
            .last_mut()
            .filter(|it| it.is_mapping && it.key.is_none())
        {
            mapping.key = Some(text.unwrap_or_default().to_owned());
            continue;
        }
        if let Some(text) = text.filter(|_| !span.is_empty()) {
            let keys = open.iter().filter_map(|it| it.key.clone()).collect();
            let within = open.iter().skip(1).map(|it| it.id).collect();
            // The span of a block starts at its first line of text.
            let text = text.trim_start_matches('\n');
            settings.extend(of_scalar(keys, text, span.start.line(), within));
        }
        if let Some(parent) = open.last_mut() {
            parent.key = None;
        }
    }
    Some(settings)
}

/// JSON, whose parser gives no lines, or the literals in a program.
fn of_code(grammar: Grammar, source: &str) -> Vec<ConfigValue> {
    let outline = Outline::parse(grammar, source);
    let setting = |value: SyntaxNode| {
        let is_key = |it: SyntaxNode| it.is(NodeKind::Pair) && it.parts().next() == Some(value);
        if value
            .parent()
            .is_some_and(|it| is_key(it) || is_product(it))
            || !(value.is_literal() || is_product(value))
        {
            return None;
        }
        let mut keys = Vec::from_iter(value.ancestors().filter_map(key_of));
        keys.reverse();
        Some(ConfigValue {
            keys,
            value: value.value().replace("\\\"", "\""),
            line: value.line(),
            within: Vec::new(),
        })
    };
    outline.root().descendants().filter_map(setting).collect()
}

/// As in `60 * 1000`.
fn is_product(node: SyntaxNode) -> bool {
    node.is(NodeKind::Binary) && node.operator() == "*"
}

/// The name under which `node` puts the values in it.
fn key_of(node: SyntaxNode) -> Option<String> {
    let key = match node.kind() {
        NodeKind::Pair => node.parts().next()?.value(),
        NodeKind::Assignment => CallChain::of(node.sides()?.0).last_word(),
        NodeKind::Call => {
            let chain = CallChain::of(node);
            let list = chain.links.iter().nth_back(1)?;
            chain.fits("*append *extend *push").then_some(list.name)?
        }
        _ => return None,
    };
    Some(key.to_owned())
}

/// Elements and attributes are keys. A Maven plugin goes by its artifact.
fn of_xml(source: &str) -> Option<Vec<ConfigValue>> {
    const DEEPEST: usize = 64;
    let mut reader = quick_xml::Reader::from_str(source);
    let (mut settings, mut keys) = (Vec::new(), Vec::<String>::new());
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = usize::try_from(reader.buffer_position()).ok()?;
        line += source.get(counted..start)?.matches('\n').count();
        counted = start;
        let mut add = |keys: Vec<String>, value: &str| {
            settings.extend(of_scalar(keys, value.trim(), line, Vec::new()))
        };
        let event = reader.read_event().ok().filter(|_| keys.len() < DEEPEST)?;
        match &event {
            XmlEvent::Start(tag) | XmlEvent::Empty(tag) => {
                keys.push(tag.local_name().as_ref().to_owned());
                for attribute in tag.attributes().flatten() {
                    add(
                        [&keys[..], &[attribute.key.as_ref().to_owned()]].concat(),
                        &attribute.value,
                    );
                }
                keys.pop_if(|_| matches!(event, XmlEvent::Empty(_)));
            }
            XmlEvent::Text(text) if !text.trim().is_empty() => match &mut keys[..] {
                [.., plugin, key] if plugin == "plugin" && key == "artifactId" => {
                    *plugin = text.trim().to_owned()
                }
                _ => add(keys.clone(), text),
            },
            XmlEvent::End(_) => drop(keys.pop()),
            XmlEvent::Eof => return Some(settings),
            _ => {}
        }
    }
}

/// A build script is read as if `test {` were `test:`, and `exclude 'a'` were `exclude: a`.
fn of_gradle(source: &str) -> Vec<ConfigValue> {
    let as_setting = |line: &str| {
        let (indent, text) = line.split_at(line.len() - line.trim_start().len());
        match (
            text.trim_end().strip_suffix('{'),
            text.split_once([' ', '(', '=']),
        ) {
            _ if text.starts_with(['/', '*', '}']) => String::new(),
            (Some(head), _) => format!("{indent}{}:", name_parts(head).join("-")),
            (None, Some((key, value))) => format!(
                "{indent}{}: {}",
                key.trim_end_matches(".set"),
                value.trim_matches([' ', '=', ')'])
            ),
            (None, None) => line.to_owned(),
        }
    };
    of_lines(&Vec::from_iter(source.lines().map(as_setting)).join("\n"))
}

/// INI files, Makefiles and scripts, by their indentation.
fn of_lines(source: &str) -> Vec<ConfigValue> {
    let mut settings: Vec<ConfigValue> = Vec::new();
    let mut section = "";
    let mut open: Vec<(usize, &str, usize)> = Vec::new();
    let mut is_continued = false;
    for (raw, line) in source.lines().zip(1..) {
        let text = raw.split(" #").next().unwrap_or(raw).trim();
        if text.is_empty() || text.starts_with(['#', ';']) {
            continue;
        }
        let continues = std::mem::replace(&mut is_continued, text.ends_with('\\'));
        if let Some(last) = settings.last_mut().filter(|_| continues) {
            last.value = format!("{} {text}", last.value.trim_end_matches('\\'));
            continue;
        }
        if raw.starts_with('[') && text.ends_with(']') {
            (section, open) = (text, Vec::new());
            continue;
        }
        let indent = raw.len() - raw.trim_start().len();
        let (indent, text, is_item) = text
            .strip_prefix("- ")
            .map_or((indent, text, false), |item| (indent + 2, item, true));
        open.retain(|(outer, ..)| outer + usize::from(is_item) < indent);
        open.extend(is_item.then_some((indent - usize::from(is_item), "", line)));
        let within = open.iter().map(|(.., line)| *line).collect();
        let is_key = |key: &str| {
            !key.starts_with('-')
                && key
                    .trim()
                    .chars()
                    .all(|c| c.is_alphanumeric() || "_-.\"".contains(c))
        };
        let pair = text
            .split_once(['=', ':'])
            .filter(|(key, value)| is_key(key) && !value.starts_with(':'));
        let (key, value) = pair.unwrap_or(("", text));
        open.push((indent, key.trim(), line));
        let keys = [section]
            .into_iter()
            .chain(open.iter().map(|(_, key, _)| *key));
        let keys = keys
            .filter(|key| !key.is_empty())
            .map(str::to_owned)
            .collect();
        let value = value
            .trim()
            .trim_end_matches(',')
            .trim_matches(['"', '\''])
            .to_owned();
        settings.push(ConfigValue {
            keys,
            value,
            line,
            within,
        });
    }
    settings
}
