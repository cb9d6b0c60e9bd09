//! Markdown as people type it: sections, tables, lists and code blocks, with source text and line numbers.
//!
//! pulldown-cmark decides what is fenced or commented out. The rest is read line by line, because a renderer drops
//! what it cannot place (a surplus cell, a table with no delimiter row), and a reader of commands must not.

pub mod inline;
mod table;

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
pub use table::{Table, TableRow, tables_in, tables_with};

use crate::base::text::plain_spaces;

#[derive(Debug)]
pub struct Markdown {
    pub blocks: Vec<MarkdownBlock>,
    /// A code fence or comment that is never closed, and so hides the rest of the file.
    pub unclosed: Option<Unclosed>,
}

#[derive(Debug)]
pub struct Unclosed {
    pub line: usize,
    pub hidden: String,
}

#[derive(Debug)]
pub struct MarkdownBlock {
    /// Counted from 1.
    pub line: usize,
    pub kind: BlockKind,
    /// The source, without a heading's, item's or fence's marks.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    Heading {
        level: usize,
    },
    /// The first line of a list item.
    Item {
        indent: usize,
    },
    /// Any other line. It `continues` the one above if no blank line parts them.
    Line {
        indent: usize,
        continues: bool,
    },
    /// A whole fenced block.
    Code,
}

/// A heading and all that stands under it.
#[derive(Debug, Clone, Copy)]
pub struct Section<'a> {
    pub line: usize,
    pub level: usize,
    pub title: &'a str,
    pub blocks: &'a [MarkdownBlock],
}

impl Markdown {
    pub fn parse(text: &str) -> Self {
        let (text, unclosed, fenced) = set_aside(blank_front_matter(plain_spaces(text)));
        let mut fenced = fenced.into_iter().peekable();
        let mut blocks: Vec<MarkdownBlock> = Vec::new();
        for (line, source) in (1..).zip(text.lines()) {
            blocks.extend(fenced.next_if(|code| code.line == line));
            let above = blocks.last_mut().filter(|block| block.line + 1 == line);
            let source = source.trim_end();
            match (underline_level(source), above) {
                (Some(level), Some(above)) if above.can_be_title() => {
                    above.kind = BlockKind::Heading { level };
                }
                (Some(_), _) => {}
                (None, above) => {
                    let continues = above.is_some_and(|block| {
                        matches!(block.kind, BlockKind::Item { .. } | BlockKind::Line { .. })
                    });
                    blocks.extend(MarkdownBlock::read(line, source, continues));
                }
            }
        }
        Self { blocks, unclosed }
    }

    /// Every section, nested ones too, in the order of the file.
    pub fn sections(&self) -> impl Iterator<Item = Section<'_>> {
        self.blocks.iter().enumerate().filter_map(|(at, block)| {
            let BlockKind::Heading { level } = block.kind else {
                return None;
            };
            let rest = &self.blocks[at + 1..];
            let ends = |next: &MarkdownBlock| matches!(next.kind, BlockKind::Heading { level: other } if other <= level);
            Some(Section {
                line: block.line,
                level,
                title: &block.text,
                blocks: &rest[..rest.iter().position(ends).unwrap_or(rest.len())],
            })
        })
    }
}

impl<'a> Section<'a> {
    /// Any run of blocks, as if it stood under a heading.
    pub fn untitled(blocks: &'a [MarkdownBlock]) -> Self {
        Self {
            line: 1,
            level: 0,
            title: "",
            blocks,
        }
    }

    /// Whether the title is `name`, whatever its case, spacing, emphasis, numbering or trailing remark.
    pub fn is(&self, name: &str) -> bool {
        let title = self.title.trim_start_matches(|c: char| !c.is_alphabetic());
        inline::is_label(title, name)
    }
}

impl MarkdownBlock {
    fn read(line: usize, source: &str, continues: bool) -> Option<Self> {
        let text = source.trim_start_matches([' ', '\t', '>']);
        let margin = &source[..source.len() - text.len()];
        let indent = margin.len() + 3 * margin.matches('\t').count();
        let (kind, text) = if let Some((level, title)) = heading(margin, text) {
            (BlockKind::Heading { level }, title)
        } else if let Some(item) = list_item(text) {
            (BlockKind::Item { indent }, item)
        } else {
            (BlockKind::Line { indent, continues }, text)
        };
        let text = text.trim().to_owned();
        (!text.is_empty()).then_some(Self { line, kind, text })
    }

    /// A row, a value or a label above a rule is not meant as a heading.
    fn can_be_title(&self) -> bool {
        matches!(
            self.kind,
            BlockKind::Line {
                continues: false,
                ..
            }
        ) && !self.text.contains(['|', '`'])
            && !self.text.trim_end_matches(':').contains(':')
    }
}

/// A lone `#` is a comment in a shell snippet, unless it stands just as a heading must.
fn heading<'a>(margin: &str, text: &'a str) -> Option<(usize, &'a str)> {
    let title = text.trim_start_matches('#');
    let level = text.len() - title.len();
    let is_heading = match level {
        1 => margin.len() < 2 && !margin.contains('\t') && title.starts_with([' ', '\t']),
        2..=6 => true,
        _ => false,
    };
    let title = title
        .trim_end_matches('#')
        .strip_suffix(' ')
        .unwrap_or(title);
    (is_heading && !margin.contains('>')).then_some((level, title))
}

fn list_item(text: &str) -> Option<&str> {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_number.len() < text.len() {
        after_number.strip_prefix(['.', ')'])?
    } else {
        text.strip_prefix(|c| "*+•◦▪·".contains(c) || inline::is_dash(c))?
    };
    let is_item = rest.starts_with([' ', '\t']) || text.starts_with("-**");
    let rest = rest.trim_start();
    let ticked = ["[ ] ", "[x] ", "[X] "]
        .iter()
        .find_map(|tick| rest.strip_prefix(tick));
    is_item.then_some(ticked.unwrap_or(rest))
}

fn underline_level(source: &str) -> Option<usize> {
    let made_of = |mark| source.len() > 2 && source.trim_start().chars().all(|c| c == mark);
    made_of('=').then_some(1).or(made_of('-').then_some(2))
}

/// Empties the lines of YAML front matter, so that the others keep their numbers.
fn blank_front_matter(text: String) -> String {
    let mut lines = text
        .split_inclusive('\n')
        .skip_while(|line| line.trim().is_empty());
    if lines.next().map(str::trim) != Some("---") {
        return text;
    }
    // No YAML line starts like a table row: before one, a later `---` is a rule.
    let mut yaml = lines.by_ref().take_while(|line| !line.starts_with('|'));
    if !yaml.any(|line| matches!(line.trim_end(), "---" | "...")) {
        return text;
    }
    let body: String = lines.collect();
    line_ends(&text[..text.len() - body.len()]) + &body
}

/// Empties comments and fenced blocks. Returns what is left, what was never closed, and the fenced blocks.
fn set_aside(text: String) -> (String, Option<Unclosed>, Vec<MarkdownBlock>) {
    let (mut visible, mut unclosed, mut fenced) = (String::new(), None, Vec::new());
    let (mut done, mut line) = (0, 1);
    for range in hidden_ranges(&text) {
        let Some(before) = text.get(done..range.start) else {
            continue;
        };
        let source = &text[range.clone()];
        line += before.matches('\n').count();
        let is_closed = if source.starts_with("<!--") {
            source.ends_with("-->")
        } else {
            let mut lines: Vec<_> = source.lines().skip(1).map(str::trim).collect();
            let is_fence = |last: &mut &str| last.ends_with("```") || last.ends_with("~~~");
            let is_closed = lines.pop_if(is_fence).is_some();
            fenced.push(MarkdownBlock {
                line,
                kind: BlockKind::Code,
                text: lines.join("\n"),
            });
            is_closed
        };
        if !is_closed && text[range.end..].trim().is_empty() {
            unclosed = Some(Unclosed {
                line,
                hidden: source.to_owned(),
            });
        }
        let ends = line_ends(source);
        line += ends.len();
        visible.extend([before, &ends]);
        done = range.end;
    }
    (visible + &text[done..], unclosed, fenced)
}

fn hidden_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    Parser::new(text)
        .into_offset_iter()
        .filter_map(|(event, range)| match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Some(range),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                let html = text[range.clone()].trim_start();
                let start = range.end - html.len();
                // After a quote mark it is part of a command.
                let is_comment = html.starts_with("<!--") && !text[..start].ends_with(['\'', '"']);
                is_comment.then(|| start..html.find("-->").map_or(range.end, |end| start + end + 3))
            }
            _ => None,
        })
}

fn line_ends(text: &str) -> String {
    "\n".repeat(text.matches('\n').count())
}
