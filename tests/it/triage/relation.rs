//! Whether a failure lies near the change, and its risk.

use serde_json::json;

use super::shell_suite::shell_suite;
use crate::support::projects::workspace_of;
use crate::support::scoped::{MAP, Product};
use crate::support::{sandbox, shop};

/// Its failing tests `refunds` and `parcels` are mapped to UC-08 and UC-10, with `src/rules.txt` as evidence.
fn mapped_shop() -> Product {
    let repo = shell_suite();
    repo.failing("a", "refunds", "no refund")
        .failing("b", "parcels", "no parcel");
    let mut product = repo.product(&[[".", "shop", "./suite", "."]], "");
    product
        .maps("tests/a.sh", &["UC-08"])
        .maps("tests/b.sh", &["UC-10"]);
    product.file("src/other.txt", "");
    product.map["mappings"][1]["evidence"][0]["file"] = json!("src/other.txt");
    product.stamp().commit();
    product
}

#[test]
fn plain_analysis_relates_by_file_stack_and_name() {
    let repo = shell_suite();
    repo.failing("edited", "edited", "one")
        .failing(
            "deep",
            "deep",
            "two\nat f ($PWD/src/price.js:3:1)\nat g ($PWD/src/sum.js:1:1)",
        )
        .failing("far", "far", "three\nat f ($PWD/src/price.js:3:1)")
        .failing("carton_test", "boxed", "four")
        .file("src/price.js", "")
        .file("src/sum.js", "");
    let namesakes = [
        "cart_test",
        "test_cart",
        "cart.spec",
        "CartTest",
        "tax.test",
    ];
    for (number, file) in namesakes.iter().enumerate() {
        repo.failing(file, &format!("namesake {number}"), "five");
    }
    repo.commit().failing("edited", "edited", "six");
    repo.file("src/sum.js", "1")
        .file("src/cart.js", "")
        .file("src/tax/index.js", "");
    let result = repo.analyse(&["full"]);
    result
        .relates("edited", "related", "Its file, tests/edited.sh, changed")
        .relates("deep", "related", "stack passes through src/sum.js")
        .relates("far", "unrelated", "no changed file")
        .relates("boxed", "unrelated", "no changed file");
    for number in 0..namesakes.len() {
        result.relates(&format!("namesake {number}"), "related", "named after");
    }
    let failures = result.json["runs"][0]["failures"].as_array().unwrap();
    let risks: Vec<_> = failures
        .iter()
        .map(|failure| &failure["regression_risk"])
        .collect();
    assert_eq!(risks[..3], ["high", "high", "medium"]);
    assert!(failures[0]["verdict"].is_null());
    assert_eq!(
        result.json["regressions"],
        json!({"count": 0, "details": []})
    );
}

#[test]
fn a_test_or_change_that_cannot_be_identified_is_uncertain() {
    let repo = shop();
    repo.suite("printf '1..1\\nnot ok 1 - adds\\n' > r.tap; false")
        .commit();
    let result = repo.analyse(&["full", "--reports", "r.tap"]);
    result.relates("adds", "uncertain", "Its file is not known");
    assert_eq!(result.failure("adds")["regression_risk"], "medium");

    let folder = sandbox();
    folder.with_shell_suite().failing("a", "adds", "no");
    folder
        .analyse(&["full"])
        .relates("adds", "uncertain", "What changed in work");
}

#[test]
fn map_evidence_relates_in_full_and_scoped_runs() {
    let shop = mapped_shop();
    shop.file("src/rules.txt", "The rules.\nAnd more.\n");
    for scope in [&["full"][..], &["shop:UC-08", "shop:UC-10"]] {
        shop.analyse(scope)
            .relates("refunds", "related", "map ties it to src/rules.txt")
            .relates("parcels", "unrelated", "");
    }
    shop.git(&["mv", MAP, "given.json"]);
    shop.analyse(&["shop:UC-08", "--map", "given.json"])
        .relates("refunds", "related", "map ties it");
}

#[test]
fn a_map_of_another_repo_relates_nothing() {
    let shop = mapped_shop();
    shop.file(MAP, shop.read(MAP).replace("shop", "mall"))
        .commit();
    shop.file("src/rules.txt", "Changed.\n");
    shop.analyse(&["full"]).relates("refunds", "unrelated", "");
}

#[test]
fn a_mapping_of_one_test_does_not_relate_its_neighbour() {
    let mut shop = mapped_shop();
    shop.map["tests"][0]["granularity"] = json!("test");
    for (identity, relation) in [("refunds", "related"), ("refunds twice", "unrelated")] {
        shop.map["tests"][0]["identity"] = json!(identity);
        shop.save().file("src/rules.txt", "Changed.\n");
        shop.analyse(&["full"]).relates("refunds", relation, "");
    }
}

#[test]
fn a_plan_relates_the_tests_files_and_tokens_that_it_names() {
    let shop = mapped_shop();
    for (plan, evidence) in [
        ("Mend `refunds` first.", "this test"),
        ("- refunds", "this test"),
        ("Rewrite tests/a.sh.", "its file"),
        ("See [it](../tests/a.sh#L3)", "its file"),
        ("Covers shop:UC-08.", "shop:UC-08"),
        ("| uc-8 | done |", "shop:UC-08"),
        (
            "We give refunds. See other/a.sh, tests/aa.sh, UC-080 and site:UC-08.",
            "",
        ),
    ] {
        shop.file("plan.md", plan);
        let relation = if evidence.is_empty() {
            "unrelated"
        } else {
            "related"
        };
        shop.analyse(&["full", "--plan", "plan.md"])
            .relates("refunds", relation, evidence)
            .relates("parcels", "unrelated", "");
    }
    shop.regress(&["full", "--plan", "lost.md"])
        .exits(2)
        .says("lost.md");
}

#[test]
fn across_a_workspace_a_stack_crosses_repos_and_a_name_does_not() {
    let root = workspace_of(&[("api", "true"), ("web", "")]);
    let (api, web) = (root.dir("api"), root.dir("web"));
    web.with_shell_suite()
        .failing(
            "page",
            "renders",
            &format!("no\nat f ({}/cart.js:1:1)", api.path.display()),
        )
        .failing("cart_test", "counts", "wrong")
        .commit();
    api.commit().file("cart.js", "");
    root.analyse(&["full"])
        .relates("renders", "related", "../api/cart.js")
        .relates("counts", "unrelated", "");
}

#[test]
fn tests_in_another_repo_are_related_by_the_products_change_and_their_own() {
    let shop = shell_suite();
    shop.file("../CLAUDE.md", "- `shop`\n- `qa`\n");
    let qa = shop.repo("../qa");
    qa.with_shell_suite()
        .failing("a", "refunds", "no refund")
        .commit();
    let mut shop = shop.product(
        &[
            [".", "shop", "none", "."],
            ["../qa", "qa", "./suite", "../qa"],
        ],
        "",
    );
    shop.maps("../qa/tests/a.sh", &["UC-08"]).stamp().commit();
    let check = |relation, evidence| {
        for scope in ["full:qa", "shop:UC-08"] {
            shop.analyse(&[scope, "--reports", "../qa/out/report.xml"])
                .relates("refunds", relation, evidence);
        }
    };
    check("unrelated", "");
    shop.file("src/rules.txt", "The rules.\nAnd more.\n");
    check("related", "src/rules.txt");
    qa.failing("a", "refunds", "still no refund");
    check("related", "Its file");
}
