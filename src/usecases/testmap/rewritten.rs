//! The tokens whose description has changed since the snapshot. Their tests were chosen for the old one.

use std::collections::HashMap;
use std::path::Path;

use super::drift::{Drift, FileState};
use crate::base::files;
use crate::base::git::history;
use crate::base::markdown::Markdown;
use crate::usecases::inventory::{self, Inventory, InventoryItem};

/// Each with its document, relative to the repo's `root`.
pub type Rewritten = Vec<(String, String)>;

/// Has `drift` follow the documents, which it must do before it compares. Gives each item's.
pub fn follow<'a>(
    inventory: &'a Inventory,
    root: &Path,
    drift: &mut Drift,
) -> Vec<(&'a InventoryItem, String)> {
    let document = |item: &'a InventoryItem| {
        let real = files::real_path(&item.defining_file(root));
        let path = real.strip_prefix(root).ok()?.to_str()?.to_owned();
        // Of a file that git ignores, the snapshot may know nothing.
        (drift.is_known(&path) && drift.follow(&path)).then_some((item, path))
    };
    inventory.items.iter().filter_map(document).collect()
}

pub fn among(documents: Vec<(&InventoryItem, String)>, root: &Path, drift: &Drift) -> Rewritten {
    let mut old_tables = HashMap::new();
    let mut is_rewritten = |item: &InventoryItem, path: &String| {
        let has_changed = drift
            .file(path)
            .is_some_and(|it| it.state != FileState::Unchanged);
        if !has_changed || item.folder.is_some() {
            return has_changed;
        }
        // A table describes many tokens. If git still has the old one, only the token's own row counts.
        let rows = old_tables
            .entry((path.clone(), item.is_use_case()))
            .or_insert_with(|| {
                let text = files::decode(history::blob(root, drift.recorded(path)?)?);
                Some(match item.is_use_case() {
                    true => inventory::use_case_rows(&Markdown::parse(&text)),
                    false => inventory::domain_rows(&Markdown::parse(&text)),
                })
            });
        let old = rows.iter().flatten().find(|old| old.name == item.name);
        old.is_none_or(|old| old.cells != item.cells)
    };
    let rewritten = documents
        .into_iter()
        .filter(|(item, path)| is_rewritten(item, path));
    rewritten
        .map(|(item, path)| (item.name.clone(), path))
        .collect()
}
