//! Choosing a scope on a terminal.

use super::{mapped_shop, shop_and_qa};
use crate::support::Dir;
use crate::support::terminal::{CTRL_C, DOWN, ENTER, Terminal};

fn choose_scoped(dir: &Dir) -> Terminal {
    let terminal = dir.on_terminal(&[]);
    terminal
        .shows("Scoped to")
        .awaits_key()
        .types(DOWN)
        .shows("> Scoped")
        .awaits_key()
        .types(ENTER);
    terminal
}

/// Types `key` once the menu reads keys, and waits for what that shows.
fn press(terminal: &Terminal, key: &str, shown: &str) {
    terminal.awaits_key().types(key).shows(shown);
}

#[test]
fn the_marked_tokens_run() {
    let mut shop = mapped_shop();
    shop.file(
        ".claude/skills/uc-08-refund-order/SKILL.md",
        "---\nname: x\n---\n# UC-08: Give money back\n",
    );
    shop.stamp();
    let terminal = choose_scoped(&shop);
    terminal
        .shows("shop:UC-01 — place order")
        .shows("shop:domain-billing");
    press(&terminal, DOWN, "> [ ] shop:UC-08 — Give money back");
    press(&terminal, " ", "[x] shop:UC-08");
    press(&terminal, DOWN, "> [ ] shop:UC-10");
    press(&terminal, " ", "[x] shop:UC-10");
    terminal.awaits_key().types(ENTER);
    terminal
        .finish()
        .exits(0)
        .leaves_unmapped("shop:UC-10 — no tests mapped");
    assert_eq!(shop.logged(), ["tests/refund.sh"]);
}

#[test]
fn marking_nothing_or_leaving_runs_nothing() {
    let shop = mapped_shop();
    for (key, code) in [(ENTER, 2), (CTRL_C, 130)] {
        let terminal = choose_scoped(&shop);
        terminal
            .shows("shop:domain-billing")
            .awaits_key()
            .types(key);
        terminal.finish().exits(code);
    }
    assert!(shop.logged().is_empty());
}

#[test]
fn a_workspace_root_asks_for_the_repo_first() {
    let mut shop = shop_and_qa()
        .0
        .product(&[[".", "shop", "./run-all", "."]], "");
    shop.shell_test("order.sh", &["UC-01"]).stamp();

    let terminal = choose_scoped(&shop.dir(".."));
    terminal.shows("> qa").awaits_key().types(ENTER);
    terminal
        .finish()
        .exits(2)
        .says("Scoped mode isn't available");

    let terminal = choose_scoped(&shop.dir(".."));
    press(terminal.shows("> qa"), DOWN, "> shop");
    press(&terminal, ENTER, "shop:domain-billing");
    press(&terminal, " ", "[x] shop:UC-01");
    terminal.awaits_key().types(ENTER);
    terminal.finish().exits(0);
    assert_eq!(shop.logged(), ["order.sh"]);
}

#[test]
fn a_member_with_no_inventory_has_nothing_to_choose() {
    let (shop, _) = shop_and_qa();
    shop.strategy_rows(&[[".", "shop", "./run-all", "."]], "");
    let ran = choose_scoped(&shop).finish();
    ran.exits(2)
        .says("`shop` has no use cases or domains")
        .never_says("Which repo");
}
