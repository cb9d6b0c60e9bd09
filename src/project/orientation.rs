//! Orientation files, and the words that they use as names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::base::files;
use crate::base::markdown::inline;
use crate::base::text::plain_spaces;

const FILE_NAMES: [&str; 4] = ["CLAUDE.md", "AGENTS.md", "SERVICES.md", "service-map.md"];

/// The regular files in `dir` that are named like an orientation file.
pub fn candidates(dir: &Path) -> Vec<PathBuf> {
    let mut paths = files::entries_named(dir, |name| {
        (FILE_NAMES.iter()).any(|known| name.eq_ignore_ascii_case(known))
    });
    paths.retain(|path| path.is_file());
    paths
}

/// A file's text, sorted by what it takes for a word in it to be a name. Each has one passage a line.
#[derive(Default)]
pub struct MentionedNames {
    /// Code spans, table cells, headings, links and bold text: any word.
    marked: String,
    /// List items and lines of directory trees: the first word.
    entries: String,
    /// Everything: a word next to a slash.
    prose: String,
    /// Passages that may be a name with capitals added, in lower case.
    titles: HashSet<String>,
}

impl MentionedNames {
    pub fn read(text: &str) -> Self {
        let text = plain_spaces(text);
        let mut names = Self::default();
        // The text of the current block, and where in it each open bold text or link began.
        let (mut block, mut starts) = (String::new(), Vec::new());
        let mut opens_item = false;
        for event in Parser::new_ext(&text, Options::ENABLE_TABLES) {
            match event {
                Event::Text(text) => block.push_str(&text),
                Event::SoftBreak | Event::HardBreak => block.push('\n'),
                Event::Code(code) => {
                    names.mark(&code);
                    block.push_str(&code);
                }
                Event::Html(html) => names.add_html(&html),
                Event::InlineHtml(tag) if is_marking_tag(&tag) => starts.push(block.len()),
                Event::InlineHtml(tag) if !is_marking_tag(&tag.replacen('/', "", 1)) => {
                    block.push(' ')
                }
                Event::Start(Tag::Strong) => starts.push(block.len()),
                Event::Start(Tag::Link { dest_url, .. }) => {
                    names.mark(&dest_url);
                    starts.push(block.len());
                }
                Event::End(TagEnd::Strong | TagEnd::Link) | Event::InlineHtml(_) => {
                    // Only the outermost, so that nesting costs nothing.
                    if let Some(start) = starts.pop().filter(|_| starts.is_empty()) {
                        names.mark(block.get(start..).unwrap_or_default());
                    }
                }
                Event::Start(Tag::Emphasis | Tag::Image { .. })
                | Event::End(TagEnd::Emphasis | TagEnd::Image) => {}
                Event::Start(_) | Event::End(_) => {
                    if matches!(event, Event::End(TagEnd::Heading(_) | TagEnd::TableCell)) {
                        names.mark(&block);
                    }
                    if !block.is_empty() && std::mem::take(&mut opens_item) {
                        names.add_entry(&block);
                    }
                    names.add_lines(&block, event == Event::End(TagEnd::CodeBlock));
                    opens_item = event == Event::Start(Tag::Item)
                        || (opens_item && event != Event::End(TagEnd::Item));
                    block.clear();
                    starts.clear();
                }
                _ => {}
            }
        }
        names
    }

    pub fn has(&self, name: &str) -> bool {
        uses(&self.marked, name).next().is_some()
            || uses(&self.entries, name).any(|(before, _)| before.ends_with('\n'))
            || uses(&self.prose, name)
                .any(|(before, after)| before.ends_with('/') || after.starts_with('/'))
            || self.titles.contains(&name.to_lowercase())
    }

    fn mark(&mut self, passage: &str) {
        self.marked.extend(["\n", passage]);
        self.add_title(passage);
    }

    fn add_entry(&mut self, entry: &str) {
        let first_line = entry.lines().next().unwrap_or_default();
        let entry = first_line
            .trim_start_matches("[ ]")
            .trim_start_matches("[x]");
        let entry = entry.trim_start_matches(|c| !is_name_part(c) && c != '.');
        self.entries.extend(["\n", entry]);
        self.add_title(entry);
    }

    fn add_title(&mut self, passage: &str) {
        self.titles.insert(inline::name(passage).to_lowercase());
    }

    fn add_lines(&mut self, block: &str, is_code: bool) {
        for line in block.lines().map(str::trim) {
            self.prose.extend(["\n", line]);
            let is_stroke = |c| {
                matches!(c, '\u{2500}'..='\u{257f}')
                    || "|`+\\*•◦ \t".contains(c)
                    || inline::is_dash(c)
            };
            let entry = line.trim_start_matches(is_stroke);
            let stands_alone = || {
                entry
                    .split_whitespace()
                    .nth(1)
                    .is_none_or(|next| !next.starts_with(char::is_alphanumeric))
            };
            if line.starts_with('|') && line.ends_with('|') {
                // A table in a code block, or one with no delimiter row.
                line.split('|').for_each(|cell| self.mark(cell));
            } else if let Some(title) = line.strip_prefix("##").filter(|_| !is_code) {
                self.mark(title);
            } else if entry.len() < line.len() || (is_code && stands_alone()) {
                self.add_entry(entry);
            }
        }
    }

    fn add_html(&mut self, html: &str) {
        if !html.trim_start().starts_with("<!--") {
            let contents = html.split('<').filter_map(|tag| tag.split_once('>'));
            contents.for_each(|(_, content)| self.add_title(content));
        }
    }
}

fn is_marking_tag(tag: &str) -> bool {
    ["<b>", "<strong>", "<code>"].contains(&tag)
}

/// What stands before and after each place where `name` is a whole word, not part of a longer name.
fn uses<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.match_indices(name)
        .map(|(at, _)| (&text[..at], &text[at + name.len()..]))
        .filter(|(before, after)| {
            let after = after.strip_prefix('.').unwrap_or(after);
            !before.ends_with(|c| is_name_part(c) || c == '.') && !after.starts_with(is_name_part)
        })
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}
