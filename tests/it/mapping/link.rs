//! `regress map link` and `regress map reject`.

use std::fs;

use serde_json::json;

use super::{ARCHITECTURE, MAP, PRODUCT, add_test, call, linked_shop, map_of, plain_shop};
use crate::support::{sandbox, shop};

#[test]
fn a_linked_test_runs_at_once() {
    let shop = plain_shop();
    call(&shop, "init").exits(0);
    add_test(&shop, "tests/new.sh");
    call(
        &shop.dir("tests"),
        "map link uc-01 new.sh --title A|B --reason Refunds.",
    )
    .exits(0)
    .prints("Linked shop/tests/new.sh to shop:UC-01");
    let map = map_of(&shop);
    let (test, token) = ("shop/tests/new.sh", "shop:UC-01");
    let evidence =
        json!([{"repo": "shop", "file": PRODUCT, "symbol": "UC-01", "reason": "Refunds."}]);
    assert_eq!(
        map["mappings"],
        json!([{"test": test, "token": token, "status": "mapped", "source": "user", "evidence": evidence}])
    );
    assert_eq!(
        map["decisions"],
        json!([{"test": test, "token": token, "choice": "confirm", "reason": "Refunds."}])
    );
    call(&shop, token)
        .exits(4)
        .says("has not assessed")
        .never_says("signature")
        .never_says("rechecked");
    assert_eq!(shop.logged(), ["tests/new.sh"]);
    assert_eq!(
        call(&shop, "list --format json").json()["tokens"][0]["title"],
        "A|B"
    );
}

#[test]
fn a_new_token_leaves_the_others_as_they_were() {
    let shop = linked_shop();
    call(
        &shop,
        "map link shop:domain-billing tests/b.sh --title Money",
    )
    .exits(0);
    assert!(
        shop.read(ARCHITECTURE)
            .ends_with("| billing | Money |  |  |\n")
    );
    call(&shop, "list")
        .prints("TOKEN                TESTS  FRESHNESS   TITLE")
        .prints("shop:UC-01           1      current     Refund")
        .prints("shop:domain-billing  1      unassessed  Money");
}

#[test]
fn a_link_hides_no_earlier_doubt() {
    let shop = linked_shop();
    shop.script("tests/b.sh", ": first second");
    call(&shop, "map link UC-01 tests/b.sh --test first").exits(0);
    shop.script("tests/b.sh", ": second");
    let mut map = map_of(&shop);
    map["discovery"]["shop"] = json!("0".repeat(64));
    shop.file(MAP, map.to_string());
    call(&shop, "map link UC-02 tests/b.sh --title Other").exits(0);
    call(&shop, "shop:UC-01")
        .says("`first` is gone")
        .says("changed signature");
}

#[test]
fn a_row_is_added_to_a_file_as_it_was_saved() {
    let before = "# Café\r\n\r\n## Use cases\r\n\r\n| Name | ID |\r\n|--|--|\r\n| Pay | 07 |\r\n\r\n## Risks\r\n\r\n| ID | Risk |\r\n|--|--|\r\n| 1 | Fire |";
    let after = before.replace("07 |\r\n", "07 |\r\n| Thé | UC-8 |\r\n");
    let encodings: [fn(&str) -> Vec<u8>; 2] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for encode in encodings {
        let shop = plain_shop();
        shop.file(PRODUCT, encode(before))
            .file(ARCHITECTURE, "# Ours\n\n## Notes\nNone");
        call(&shop, "init").exits(0);
        call(&shop, "map link UC-8 tests/a.sh --title Thé").exits(0);
        call(&shop, "map link UC-007 tests/a.sh --title Again").exits(0);
        assert_eq!(fs::read(shop.path.join(PRODUCT)).unwrap(), encode(&after));
        call(&shop, "map link domain-tax tests/a.sh --title Tax").exits(0);
        assert!(
            shop.read(ARCHITECTURE)
                .starts_with("# Ours\n\n## Notes\nNone\n\n## Functional Domains\n")
        );
    }
    let (shop, latin) = (linked_shop(), b"# Caf\xE9\n");
    shop.file(PRODUCT, latin);
    call(&shop, "map link UC-8 tests/a.sh --title Thé")
        .exits(2)
        .says(
            "product.md:1: is neither UTF-8 nor UTF-16 with a byte-order mark. Save it as UTF-8.",
        );
    assert_eq!(fs::read(shop.path.join(PRODUCT)).unwrap(), latin);
}

#[test]
fn a_call_that_stops_writes_nothing() {
    let shop = linked_shop();
    shop.file("../outside.sh", "")
        .file(".claude/skills/domain-tax/SKILL.md", "")
        .commit();
    for (arguments, cause) in [
        ("link UC-02 tests/a.sh", "did you mean `shop:UC-01`?"),
        ("link refund tests/a.sh", "expected `UC-<id>`"),
        ("link site:UC-01 tests/a.sh", "no repo `site`"),
        (
            "link UC-02 tests/a.sh tests/no.sh --title T",
            "tests/no.sh: does not exist",
        ),
        ("link UC-01 tests", "not a regular file"),
        ("link UC-01 ../outside.sh", "no repo of the strategy"),
        (
            "link UC-01 tests/a.sh --test absent",
            "has no test `absent`",
        ),
        ("link UC-01 tests/a.sh --reason=", "it is empty"),
        (
            "link domain-new tests/a.sh --title T",
            "Create `domain-new/SKILL.md`",
        ),
        ("reject UC-01 tests/a.sh tests/no.sh", "does not exist"),
    ] {
        call(&shop, &format!("map {arguments}"))
            .exits(2)
            .says(cause);
        assert_eq!(shop.git(&["status", "--porcelain"]), "", "{arguments}");
    }
}

#[test]
fn a_file_may_lie_in_another_repo() {
    let root = sandbox();
    let (shop, qa) = (root.repo("shop"), root.repo("qa"));
    root.file("CLAUDE.md", "- `shop`\n- `qa`\n");
    add_test(qa.with_shell_runner(), "api/c.sh");
    shop.strategy_rows(
        &[
            [".", "shop", "none", "."],
            ["../qa/api", "qa", "./run-all", "../qa"],
        ],
        "",
    );
    call(&shop, "shop:UC-01").exits(3);
    call(&qa, "map link shop:UC-01 api/c.sh --title Refund").exits(0);
    call(&root, "map stamp").exits(2).says("`-C`");
    call(&root, "map stamp -C shop").exits(0);
    assert_eq!(
        map_of(&shop)["repos"][1],
        json!({"id": "qa", "root": "../qa"})
    );
    call(&root, "shop:UC-01")
        .exits(0)
        .prints("Unmapped scope (not run): None");
    assert_eq!(shop.logged(), ["api/c.sh"]);
    call(&root, "list").prints("shop:UC-01  1      current    Refund");
    call(&shop, "map link UC-01 ../qa/run-all")
        .exits(2)
        .says("under no row");
}

#[test]
#[ignore = "needs cargo"]
fn a_test_in_a_source_file_is_embedded_and_runs_alone() {
    let shop = shop();
    shop.file(
        "Cargo.toml",
        "[package]\nname = \"shop\"\nedition = \"2021\"\n",
    );
    shop.file(".gitignore", "target\n");
    shop.file("src/lib.rs", "#[cfg(test)]\nmod tests {\n#[test]\nfn pays() {}\n#[test]\nfn pays_twice() { panic!() }\n}\n");
    call(&shop, "init").exits(0);
    call(&shop, "map link UC-01 src/lib.rs --test pays --title Pay").exits(0);
    assert_eq!(map_of(&shop)["tests"][1]["placement"], "embedded");
    call(&shop, "map stamp").exits(0);
    call(&shop, "shop:UC-01")
        .exits(0)
        .prints("Unmapped scope (not run): None");
}

#[test]
fn the_latest_decision_stands() {
    let shop = linked_shop();
    call(&shop, "map reject UC-1 tests/a.sh --reason Helper.").exits(0);
    call(&shop, "shop:UC-01").exits(3);
    call(&shop, "map show UC-01").prints("  rejected  user  shop/tests/a.sh");
    assert_eq!(map_of(&shop)["decisions"][0]["reason"], "Helper.");
    call(&shop, "map link UC-01 tests/a.sh").exits(0);
    call(&shop, "shop:UC-01").exits(0);
    assert_eq!(shop.logged(), ["tests/a.sh"]);
}
