//! Building and keeping a test map: `init`, `list` and `map`.

mod bank;
mod commands;
mod init;
mod link;
mod recorded;
mod trace;
mod tracers;
mod writing;

use serde_json::Value;

use crate::support::scoped::MAP;
use crate::support::{Dir, Ran, shop};

const PRODUCT: &str = ".claude/rules/product.md";
const ARCHITECTURE: &str = ".claude/rules/architecture.md";

/// A repo with the shell tests `tests/a.sh` and `tests/b.sh`, and nothing under `.claude`.
fn plain_shop() -> Dir {
    let shop = shop();
    shop.with_shell_runner();
    let config = shop.read("regress.toml");
    shop.file("regress.toml", format!("command = \"./run-all\"\n{config}"));
    add_test(&shop, "tests/a.sh");
    add_test(&shop, "tests/b.sh");
    shop.commit();
    shop
}

/// [`plain_shop`], stamped with `tests/a.sh` linked to `UC-01`.
fn linked_shop() -> Dir {
    let shop = plain_shop();
    call(&shop, "init").exits(0);
    call(&shop, "map link UC-01 tests/a.sh --title Refund").exits(0);
    call(&shop, "map stamp").exits(0);
    shop
}

fn add_test(repo: &Dir, path: &str) {
    repo.script(path, &format!("echo {path} >> \"$RAN_LOG\""));
}

fn call(dir: &Dir, line: &str) -> Ran {
    dir.regress(&line.split(' ').collect::<Vec<_>>())
}

fn map_of(repo: &Dir) -> Value {
    serde_json::from_str(&repo.read(MAP)).unwrap()
}
