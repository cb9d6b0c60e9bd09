//! The test files that a strategy's rows describe, and the repos that they lie in.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Area;
use crate::base::git;
use crate::base::git::Listing;
use crate::model::target::Placement;
use crate::source::language::{Language, test_files};

/// The test files of the rows of the product `id`, each as its repo's real path and its path in there. A file under
/// several rows belongs to the deepest that match it, and an unavailable repo has none.
pub fn test_files(id: &str, product_root: &Path, areas: &[Area]) -> Vec<(PathBuf, String)> {
    let mut listings = HashMap::new();
    let of_row = |area: &Area| {
        let (_, root) = home(area, id, product_root);
        let listing = (listings.entry(root.clone())).or_insert_with(|| Listing::read(&root));
        let is_own = |file: &&str| {
            let path = root.join(file);
            let is_deeper = |other: &Area| {
                other.location != area.location
                    && area.holds(&other.location)
                    && other.has_test_file(&path)
            };
            area.has_test_file(&path) && !areas.iter().any(is_deeper) && holds_tests(&root, file)
        };
        let listed = listing.iter().flat_map(Listing::files);
        let own = listed.filter(is_own);
        Vec::from_iter(own.map(|file| (root.clone(), file.to_owned())))
    };
    areas.iter().flat_map(of_row).collect()
}

/// Whether a map can name `file`, and, as a pattern for Rust also matches plain sources, whether it has tests.
fn holds_tests(root: &Path, file: &str) -> bool {
    let path = root.join(file);
    let is_inside =
        (path.canonicalize()).is_ok_and(|real| real.starts_with(root) && real.is_file());
    let is_rust = Language::of(&path) == Some(Language::Rust);
    is_inside && !file.contains('\\') && (!is_rust || test_files::is_test(&path, root))
}

/// Where the tests of a test file lie. Rust keeps them in its sources, apart from `tests/`.
pub fn placement(file: &Path) -> Placement {
    let lies_in = |name| file.iter().any(|folder| folder == name);
    if Language::of(file) == Some(Language::Rust) && (lies_in("src") || !lies_in("tests")) {
        Placement::Embedded
    } else {
        Placement::Separate
    }
}

/// The ID and the real path of the repo that holds a row.
pub(super) fn home(area: &Area, product: &str, product_root: &Path) -> (String, PathBuf) {
    let name = &area.row.repo;
    let enclosing = git::top_level(&area.location);
    // A repo that is not cloned is known only by its name.
    let named = area.location.ancestors().find(|dir| dir.ends_with(name));
    let root = match enclosing {
        Some(root) if root == product_root || !product_root.starts_with(root) => root,
        Some(root) if area.location.exists() => root,
        _ => named.unwrap_or(&area.location),
    };
    let id = if root == product_root { product } else { name };
    (id.to_owned(), root.to_owned())
}
