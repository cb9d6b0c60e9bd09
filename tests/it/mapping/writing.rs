//! What every write of the map keeps.

use std::os::unix::fs::{MetadataExt, symlink};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::{MAP, add_test, call, linked_shop, map_of};
use crate::support::wait_until;

#[test]
fn unknown_fields_and_decisions_survive_every_command() {
    let shop = linked_shop();
    let mut map = map_of(&shop);
    let places = [
        "",
        "/repos/0",
        "/locations/0",
        "/tests/0",
        "/mappings/0",
        "/mappings/0/evidence/0",
        "/decisions/0",
        "/snapshots/shop",
    ];
    let extra = json!({"z": [2, 1.5, null], "a": "é"});
    for place in places {
        map.pointer_mut(place).unwrap()["extra"] = extra.clone();
    }
    let gone = json!({"test": "t9", "token": "shop:UC-77", "choice": "reject", "reason": "Old."});
    map["decisions"].as_array_mut().unwrap().push(gone.clone());
    shop.file(MAP, map.to_string());
    for line in [
        "init",
        "map link UC-01 tests/a.sh --reason New.",
        "map link UC-02 tests/b.sh --title T",
        "map reject UC-01 tests/b.sh",
        "map stamp",
    ] {
        call(&shop, line).exits(0);
        let map = map_of(&shop);
        for place in places {
            assert_eq!(
                map.pointer(place).unwrap()["extra"],
                extra,
                "{line}: {place}"
            );
        }
        assert!(
            map["decisions"].as_array().unwrap().contains(&gone),
            "{line}"
        );
    }
    let mut sorted = map_of(&shop);
    sorted.sort_all_objects();
    assert_eq!(shop.read(MAP), format!("{sorted:#}\n"));
}

#[test]
fn nothing_is_rewritten_when_nothing_changed() {
    let shop = linked_shop();
    shop.commit();
    let inode = || shop.path.join(MAP).metadata().unwrap().ino();
    let before = inode();
    for line in [
        "init",
        "map link UC-01 tests/a.sh --title Other",
        "map stamp",
        "list",
    ] {
        call(&shop, line).exits(0);
        assert_eq!(inode(), before, "{line}");
    }
}

#[test]
fn a_snapshot_has_the_files_that_git_sees_and_those_that_the_map_names() {
    let shop = linked_shop();
    shop.file(".gitignore", "*.log\nlocal.sh\n")
        .file("a.log", "")
        .file("make-it-work/x", "");
    add_test(&shop, "tests/local.sh");
    symlink("a.sh", shop.path.join("tests/link.sh")).unwrap();
    call(&shop, "map link UC-01 tests/local.sh").exits(0);
    call(&shop, "map stamp").exits(0);
    let files = &map_of(&shop)["snapshots"]["shop"]["files"];
    assert_eq!(
        files["tests/local.sh"],
        shop.git(&["hash-object", "tests/local.sh"]).trim()
    );
    for left_out in ["a.log", "make-it-work/x", MAP] {
        assert_eq!(files[left_out], Value::Null);
    }
    call(&shop, "map check").exits(0);
}

#[test]
fn an_invalid_map_is_left_alone() {
    let shop = linked_shop();
    shop.file(MAP, "<<<<<<< ours\n").commit();
    for line in [
        "link UC-02 tests/a.sh --title T",
        "reject UC-01 tests/a.sh",
        "stamp",
        "check",
    ] {
        call(&shop, &format!("map {line}"))
            .exits(2)
            .says("test-map.json:1");
    }
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
}

#[test]
fn writers_at_once_lose_nothing() {
    let shop = linked_shop();
    let link = |id| {
        shop.spawn(&[
            "map",
            "link",
            &format!("UC-{id}"),
            "tests/b.sh",
            "--title",
            "T",
        ])
    };
    for writer in Vec::from_iter((2..8).map(link)) {
        writer.wait().exits(0);
    }
    let listed = call(&shop, "list --format json").json();
    let counts = (listed["tokens"].as_array().unwrap().iter())
        .map(|token| token["tests"].as_array().unwrap().len());
    assert_eq!(Vec::from_iter(counts), [1; 7]);
}

#[test]
fn a_full_disk_leaves_the_old_map() {
    let shop = linked_shop();
    shop.commit();
    let script = "ulimit -f 1; exec \"$0\" map link UC-01 tests/b.sh";
    let mut limited = shop.program("sh");
    limited.args(["-c", script, env!("CARGO_BIN_EXE_regress")]);
    shop.run(&mut limited)
        .exits(2)
        .says("test-map.json: cannot be written");
    assert_eq!(shop.git(&["status", "--porcelain", "--ignored"]), "");
    assert!(!shop.has(".git/regress-draft"));
}

#[test]
fn a_kill_in_mid_write_leaves_a_whole_map_and_no_lock() {
    let shop = linked_shop();
    let mut map = map_of(&shop);
    map["ballast"] = "x".repeat(8 << 20).into();
    shop.file(MAP, map.to_string()).commit();
    let size = || shop.path.join(MAP).metadata().unwrap().len();
    let before = size();
    let writer = shop.spawn(&["map", "link", "UC-01", "tests/b.sh"]);
    wait_until("the write starts", || {
        shop.has(".git/regress-draft") || size() != before
    });
    writer.signal(Signal::SIGKILL);
    writer.wait();
    assert_eq!(map_of(&shop)["ballast"], map["ballast"]);
    assert_eq!(shop.git(&["ls-files", "--others"]), "");
    call(&shop, "map link UC-01 tests/b.sh").exits(0);
    assert!(!shop.has(".git/regress-draft"));
}

#[test]
fn links_are_recorded_as_the_plugin_records_them() {
    let shop = linked_shop();
    for (link, target) in [
        ("file", "tests/a.sh"),
        ("folder", "tests"),
        ("broken", "gone"),
    ] {
        symlink(target, shop.path.join(link)).unwrap();
    }
    call(shop.commit(), "map stamp").exits(0);
    let files = &map_of(&shop)["snapshots"]["shop"]["files"];
    assert_eq!(files["file"], files["tests/a.sh"]);
    assert_eq!(files["folder"], shop.git(&["rev-parse", ":folder"]).trim());
    assert_eq!(files["broken"], Value::Null);
    call(&shop, "map check").exits(0);
}

#[test]
fn a_rewritten_row_stays_in_doubt_until_the_map_is_stamped() {
    let shop = linked_shop();
    call(&shop, "map link UC-02 tests/b.sh --title Parcels").exits(0);
    call(&shop, "map stamp").exits(0);
    let table = shop.commit().read(super::PRODUCT);
    shop.file(super::PRODUCT, table.replace("Parcels", "Letters"));
    call(&shop, "shop:UC-01").exits(0);
    call(&shop, "map link UC-02 tests/a.sh").exits(0);
    call(&shop, "shop:UC-02").says("its description in .claude/rules/product.md has changed");
    call(&shop, "map stamp").exits(0);
    call(&shop, "shop:UC-02").exits(0);
}
