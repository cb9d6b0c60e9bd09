//! Scoped runs, from a token to the files that run. Narrowing a real runner's command is tested elsewhere.

mod bad_maps;
mod freshness;
mod picker;
mod rows;
mod tokens;
mod widening;

use crate::support::scoped::{Product, shell_shop};
use crate::support::{Dir, Ran, sandbox};

/// `shop` with a test for each of `UC-01` and `UC-08`, and a current map.
fn mapped_shop() -> Product {
    let mut shop = shell_shop();
    shop.shell_test("tests/refund.sh", &["UC-08"])
        .shell_test("tests/order.sh", &["UC-01"])
        .stamp();
    shop
}

/// `shop` and `qa` in a workspace, both able to run shell files.
fn shop_and_qa() -> (Dir, Dir) {
    let root = sandbox();
    root.file("AGENTS.md", "- `shop`\n- `qa`\n");
    let (shop, qa) = (root.repo("shop"), root.repo("qa"));
    shop.with_shell_runner();
    qa.with_shell_runner();
    (shop, qa)
}

impl Ran {
    #[track_caller]
    fn leaves_unmapped(&self, list: &str) -> &Self {
        self.prints(&format!("Unmapped scope (not run): {list}"))
    }

    /// `shop:UC-08`, and nothing else, is unresolved; stderr has `why`.
    #[track_caller]
    fn doubts(&self, why: &str) -> &Self {
        self.leaves_unmapped("shop:UC-08 — mapping unresolved")
            .says(why)
    }
}
