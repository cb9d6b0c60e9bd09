//! Starting the inventory's tables, and adding a row to one. The rest of its file keeps every byte.

use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use itertools::Itertools;

use super::{
    ARCHITECTURE, DOMAIN, Inventory, InventoryItem, PRODUCT, SKILLS, USE_CASE, domain_rows,
    use_case_rows,
};
use crate::base::error::InputError;
use crate::base::markdown::{Markdown, Section, Table, inline};
use crate::base::{files, markdown};

/// The table of one kind of token.
pub struct Register {
    /// Relative to the repo's root.
    pub file: &'static str,
    prefix: &'static str,
    heading: &'static str,
    section: &'static str,
    guide: &'static str,
    /// The token's column comes first.
    columns: &'static [&'static str],
    read: fn(&Markdown) -> Vec<InventoryItem>,
}

pub const REGISTERS: [&Register; 2] = [&USE_CASES, &DOMAINS];

const USE_CASES: Register = Register {
    file: PRODUCT,
    prefix: USE_CASE,
    heading: "Product",
    section: "Use Cases",
    guide: "One row for each thing that a user can do, with an ID such as UC-01. Under Key Functions, name the\n\
            functions that carry it out, each in backticks. Under Domains, name the domains that it belongs to.",
    columns: &["ID", "Use Case", "Key Functions", "Domains"],
    read: use_case_rows,
};

const DOMAINS: Register = Register {
    file: ARCHITECTURE,
    prefix: DOMAIN,
    heading: "Architecture",
    section: "Functional Domains",
    guide: "One row for each area of the code, with a one-word name such as billing. Name its files under\n\
            Key Components and its functions under Key Functions, each in backticks.",
    columns: &["Domain", "Purpose", "Key Components", "Key Functions"],
    read: domain_rows,
};

impl Register {
    /// The register for a token's name.
    pub fn of(name: &str) -> &'static Self {
        if name.starts_with(USE_CASE) {
            &USE_CASES
        } else {
            &DOMAINS
        }
    }

    pub fn items<'a>(&self, inventory: &'a Inventory) -> impl Iterator<Item = &'a InventoryItem> {
        (inventory.items.iter()).filter(|item| item.name.starts_with(self.prefix))
    }

    /// A new file, with an empty table.
    pub fn template(&self) -> String {
        format!("# {}\n\n{}", self.heading, self.empty_section())
    }

    fn empty_section(&self) -> String {
        let rule = vec!["---"; self.columns.len()];
        let (header, rule) = (line(self.columns), line(&rule));
        format!(
            "## {}\n\n{}\n\n{header}\n{rule}\n",
            self.section, self.guide
        )
    }

    /// The content of the register's file in the repo at `root`, with a row for the token `name`.
    pub fn with_row(&self, root: &Path, name: &str, title: &str) -> Result<Vec<u8>, InputError> {
        if (self.items(&Inventory::load(root)?)).any(|item| item.folder.is_some()) {
            let folder = match self.prefix {
                USE_CASE => format!("{}-<name>", name.replacen(USE_CASE, "uc-", 1)),
                _ => name.to_owned(),
            };
            return Err(InputError::new(
                &root.join(SKILLS),
                format!("tokens such as `{name}` are folders here, so a table row would not count"),
                format!("Create `{folder}/SKILL.md` there, and link again."),
            ));
        }
        let file = root.join(self.file);
        let bytes = files::read_bytes(&file, files::TEXT_LIMIT)?;
        let bytes = bytes.unwrap_or_else(|| self.template().into_bytes());
        // `Inventory::load` has read it strictly, so no byte is lost. Its mark and line ends stay.
        let encoding = Encoding::for_bom(&bytes).map_or(UTF_8, |(encoding, _)| encoding);
        let text = encoding.decode_without_bom_handling(&bytes).0;
        let mut expected = self.names_in(&text);
        expected.push(name.to_owned());
        expected.sort();
        let mut extended = text.to_string();
        for added in ["\n", "\n", &self.empty_section()]
            .into_iter()
            .skip(text.ends_with('\n').into())
        {
            extended.push_str(&added.replace('\n', line_end(&text)));
        }
        // The reader has the last word on which table counts.
        let edited = [&*text, &extended].into_iter().find_map(|text| {
            let mut tries = self.tables(text).into_iter();
            tries.find_map(|table| {
                let edited = self.insert(text, &table, name, title);
                (self.names_in(&edited) == expected).then_some(edited)
            })
        });
        edited.map(|text| encode(&text, encoding)).ok_or_else(|| {
            let cause = format!("has no table that a row for `{name}` can be added to");
            InputError::new(&file, cause, "Add the row by hand, and link again.")
        })
    }

    fn names_in(&self, text: &str) -> Vec<String> {
        let items = (self.read)(&document(text));
        items.into_iter().map(|item| item.name).sorted().collect()
    }

    /// The tables that are in the register's section or have tokens already, the last first.
    fn tables(&self, text: &str) -> Vec<Table> {
        let document = document(text);
        let is_own = |section: &Section| {
            inline::key(section.title).contains(inline::key(self.section).trim_end_matches('s'))
        };
        let mut places: Vec<_> = (document.sections().filter(is_own))
            .map(|section| section.blocks)
            .collect();
        if places.is_empty() && !self.names_in(text).is_empty() {
            places.push(&document.blocks);
        }

        let tables = places
            .iter()
            .flat_map(|blocks| markdown::tables_in(blocks, self.columns[0]));
        tables.rev().collect()
    }

    fn insert(&self, text: &str, table: &Table, name: &str, title: &str) -> String {
        let at = table.header.positions(self.columns[0]).next();
        let title = title.split_whitespace().join(" ");
        let title = title.replace('|', "\\|");
        let cell = |position| match Some(position) {
            here if here == at => name.strip_prefix(DOMAIN).unwrap_or(name),
            here if here == super::title_column(table, at) => &title,
            _ => "",
        };
        let cells: Vec<_> = (0..table.header.cells.len()).map(cell).collect();
        let end = line_end(text);
        let mut lines: Vec<_> = text.split_inclusive(&end[end.len() - 1..]).collect();
        let is_rule = |line: &&str| line.contains('|') && !line.contains(char::is_alphanumeric);
        let under_header =
            table.header.line + usize::from(lines.get(table.header.line).is_some_and(is_rule));
        let above = table.rows.last().map_or(under_header, |row| row.line);
        let below = lines.split_off(above.min(lines.len())).concat();
        let above = lines.concat();
        let gap = if above.ends_with(['\n', '\r']) {
            ""
        } else {
            end
        };
        format!("{above}{gap}{}{end}{below}", line(&cells))
    }
}

impl InventoryItem {
    /// The file that defines it, in the repo at `root`.
    pub fn defining_file(&self, root: &Path) -> PathBuf {
        match &self.folder {
            Some(folder) => folder.join("SKILL.md"),
            None => root.join(Register::of(&self.name).file),
        }
    }
}

fn document(text: &str) -> Markdown {
    Markdown::parse(&files::decode(text))
}

fn line(cells: &[&str]) -> String {
    format!("| {} |", cells.join(" | "))
}

fn line_end(text: &str) -> &'static str {
    let used = ["\r\n", "\n", "\r"]
        .into_iter()
        .find(|end| text.contains(end));
    used.unwrap_or("\n")
}

fn encode(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    let units = text.encode_utf16();
    if encoding == UTF_16LE {
        units.flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        units.flat_map(u16::to_be_bytes).collect()
    } else {
        text.into()
    }
}
