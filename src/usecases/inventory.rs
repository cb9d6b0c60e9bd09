//! A repo's use cases and domains: its skill folders or, for a kind that has none, a table in its rules.

mod write;

use std::path::{Path, PathBuf};

pub use write::{REGISTERS, Register};

use itertools::Itertools;

use crate::base::error::InputError;
use crate::base::markdown::{Markdown, MarkdownBlock, Section, Table, inline};
use crate::base::text::after;
use crate::base::{files, markdown};

const SKILLS: &str = ".claude/skills";
pub(super) const PRODUCT: &str = ".claude/rules/product.md";
pub(super) const ARCHITECTURE: &str = ".claude/rules/architecture.md";
const USE_CASE: &str = "UC-";
const DOMAIN: &str = "domain-";

/// Use cases first, then domains.
#[derive(Debug)]
pub struct Inventory {
    pub items: Vec<InventoryItem>,
}

#[derive(Debug)]
pub struct InventoryItem {
    /// A token without its prefix: `UC-08`, `domain-billing`.
    pub name: String,
    /// From the table, or from the folder's name.
    title: String,
    pub(super) folder: Option<PathBuf>,
    /// Of a table row: each column's title and cell, apart from the name.
    pub(super) cells: Vec<(String, String)>,
}

impl Inventory {
    pub fn load(root: &Path) -> Result<Self, InputError> {
        let (mut items, mut domains): (Vec<_>, Vec<_>) = folders(root)
            .into_iter()
            .partition(InventoryItem::is_use_case);
        if items.is_empty() {
            items = read(&root.join(PRODUCT), use_case_rows)?;
        }
        if domains.is_empty() {
            domains = read(&root.join(ARCHITECTURE), domain_rows)?;
        }
        let all = items.into_iter().chain(domains);
        let items = all.unique_by(|item| item.name.clone()).collect();
        Ok(Self { items })
    }

    /// The inventory's spelling of `typed`.
    pub fn find(&self, typed: &str) -> Option<&str> {
        let exact = self.names().find(|name| *name == typed);
        exact.or_else(|| self.names().find(|name| is_same(name, typed)))
    }

    /// The name of the same kind that is most like `typed`.
    pub fn closest(&self, typed: &str) -> Option<&str> {
        let typed = typed.to_lowercase();
        let is_use_case = after(&typed, USE_CASE).is_some();
        let distance = |name: &&str| strsim::osa_distance(&name.to_lowercase(), &typed);
        let of_kind = self
            .names()
            .filter(|name| name.starts_with(USE_CASE) == is_use_case);
        of_kind.min_by_key(distance)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| &*item.name)
    }
}

impl InventoryItem {
    pub fn is_use_case(&self) -> bool {
        self.name.starts_with(USE_CASE)
    }

    /// The first heading of its skill, if that says more than its name. May be empty.
    pub fn title(&self) -> String {
        let heading = || {
            let text = files::read_text(&self.folder.as_ref()?.join("SKILL.md")).ok()??;
            let title = Markdown::parse(&text).sections().next()?.title.to_owned();
            let title = after(&title, &self.name).unwrap_or(&title);
            let title = title.trim_start_matches(|c| inline::is_dash(c) || ": ".contains(c));
            (!title.is_empty() && !title.eq_ignore_ascii_case(&self.name)).then(|| title.to_owned())
        };
        heading().unwrap_or_else(|| self.title.clone())
    }
}

/// Whether two names are one token. Use cases ignore letter case and zero padding; domains ignore nothing.
pub fn is_same(a: &str, b: &str) -> bool {
    let id = |name| after(name, USE_CASE).map(|id| id.trim_start_matches('0').to_lowercase());
    a == b || id(a).is_some_and(|a| Some(a) == id(b))
}

fn folders(root: &Path) -> Vec<InventoryItem> {
    let folders = files::entries(&root.join(SKILLS)).into_iter();
    let items = folders.filter(|path| path.is_dir()).filter_map(folder_item);
    // By length first, so that UC-9 comes before UC-10.
    Vec::from_iter(items.sorted_by_key(|item| after(&item.name, USE_CASE).map(str::len)))
}

fn folder_item(folder: PathBuf) -> Option<InventoryItem> {
    let name = folder.file_name()?.to_str()?;
    let (kind, id, title) = match after(name, USE_CASE) {
        Some(rest) => {
            let (id, title) = rest.split_once('-').unwrap_or((rest, ""));
            (USE_CASE, id, title)
        }
        None => (DOMAIN, name.strip_prefix(DOMAIN)?, ""),
    };
    let (name, title) = (format!("{kind}{id}"), title.replace('-', " "));
    (!id.is_empty()).then(|| InventoryItem {
        name,
        title,
        folder: Some(folder.clone()),
        cells: Vec::new(),
    })
}

pub(super) fn read(
    file: &Path,
    rows: fn(&Markdown) -> Vec<InventoryItem>,
) -> Result<Vec<InventoryItem>, InputError> {
    let text = files::read_text_strictly(file)?.unwrap_or_default();
    Ok(rows(&Markdown::parse(&text)))
}

pub(super) fn use_case_rows(document: &Markdown) -> Vec<InventoryItem> {
    let is_about_use_cases = |section: &Section| inline::key(section.title).contains("usecase");
    // Other tables have IDs too, so a bare number counts only in the section on use cases, if there is one.
    let section = document.sections().find(is_about_use_cases);
    let in_section = section.map(|section| rows(section.blocks, "ID", use_case));
    (in_section.filter(|items| !items.is_empty()))
        .unwrap_or_else(|| rows(&document.blocks, "ID", use_case))
}

pub(super) fn domain_rows(document: &Markdown) -> Vec<InventoryItem> {
    let sections = document
        .sections()
        .filter(|section| section.is("Functional Domains"));
    let items: Vec<_> = sections
        .flat_map(|section| rows(section.blocks, "Domain", domain))
        .collect();
    if document.sections().all(|section| section.level == 1) && items.is_empty() {
        return rows(&document.blocks, "Domain", domain);
    }
    items
}

/// An item for each cell of `column` that `name` accepts. The next column is its title.
fn rows(
    blocks: &[MarkdownBlock],
    column: &str,
    name: fn(&str) -> Option<String>,
) -> Vec<InventoryItem> {
    let mut items = Vec::new();
    for table in markdown::tables_in(blocks, column) {
        let at = table.header.positions(column).next();
        let titled = title_column(&table, at);
        let titles = &table.header.cells;
        items.extend(table.rows.iter().filter_map(|row| {
            let cell = inline::name(row.cell(at)).replace(inline::is_dash, "-");
            Some(InventoryItem {
                name: name(&cell)?,
                title: inline::unwrap(row.cell(titled)).to_owned(),
                folder: None,
                cells: (titles.iter().enumerate())
                    .take(row.cells.len())
                    .filter(|&(column, _)| Some(column) != at)
                    .map(|(column, title)| (title.clone(), row.cell(Some(column)).to_owned()))
                    .collect(),
            })
        }));
    }
    items
}

/// Where a table has its titles, given where it has its tokens.
fn title_column(table: &Table, tokens: Option<usize>) -> Option<usize> {
    let mut known = ["Use Case", "Name", "Title", "Purpose", "Description"].iter();
    let titled = known.find_map(|title| table.header.positions(title).next());
    titled.or(tokens.map(|at| at + 1))
}

/// `UC-08` from `UC-08`, `uc08` or `08`.
fn use_case(cell: &str) -> Option<String> {
    let is_number = |id: &&str| id.starts_with(|c: char| c.is_ascii_digit());
    let bare = || Some(after(cell, "UC").unwrap_or(cell).trim_start()).filter(is_number);
    let id = after(cell, USE_CASE)
        .or_else(bare)?
        .split_whitespace()
        .next()?;
    Some(format!("{USE_CASE}{id}"))
}

/// A token holds no space, so `Order History` becomes `domain-order-history`.
pub(super) fn domain(cell: &str) -> Option<String> {
    let words: Vec<_> = cell
        .strip_prefix(DOMAIN)
        .unwrap_or(cell)
        .split_whitespace()
        .collect();
    let name = match words[..] {
        [word] => word.to_owned(),
        _ => words.join("-").to_lowercase(),
    };
    (name.contains(char::is_alphanumeric) && !crate::project::strategy::cell::is_none(cell))
        .then(|| format!("{DOMAIN}{name}"))
}
