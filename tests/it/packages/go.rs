use super::{after_edit, runs};
use crate::support::{Dir, shop};

/// A package whose test has these further `imports` and does `more`.
fn package(shop: &Dir, dir: &str, imports: &str, more: &str) {
    let name = dir.rsplit('/').next().unwrap();
    let test = format!(
        "package {name}\nimport (\"os\"; \"testing\"; {imports})\nfunc TestLogs(t *testing.T) {{\n\
         log, _ := os.OpenFile(os.Getenv(\"RAN_LOG\"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)\n\
         log.WriteString(\"{name}\\n\")\n{more}\n}}\n"
    );
    shop.file(&format!("{dir}/code.go"), format!("package {name}\n"))
        .file(&format!("{dir}/code_test.go"), test);
}

fn module() -> Dir {
    let shop = shop();
    shop.file("go.mod", "module shop\n\ngo 1.21\n")
        .suite("go test -count=1 ./...");
    package(&shop, "price", "", "");
    package(&shop, "cart", "_ \"shop/price\"", "");
    package(&shop, "apart", "", "");
    shop
}

#[test]
#[ignore = "needs go"]
fn imports_paths_and_embedded_files_all_tie_packages() {
    let shop = module();
    package(
        &shop,
        "style",
        "\"path/filepath\"",
        "os.ReadFile(filepath.Join(\"..\", \"cart\", \"code.go\"))",
    );
    shop.file(
        "apart/help.go",
        "package apart\nimport _ \"embed\"\n//go:embed HELP.md\nvar help string\n",
    )
    .file("apart/HELP.md", "")
    .file("apart/README.md", "")
    .file(
        "tagged/a_test.go",
        "//go:build slow\n\npackage tagged\nimport _ \"shop/price\"\n",
    )
    .commit();
    runs(&shop, "price/code.go", "cart price style").says("style/code_test.go names `shop/cart`");
    runs(&shop, "apart/HELP.md", "apart");
    runs(&shop, "apart/README.md", "");
    runs(&shop, "go.mod", "apart cart price style");
}

#[test]
#[ignore = "needs go"]
fn a_package_without_tests_is_built_and_a_deleted_one_runs_all() {
    let shop = module();
    shop.file("bare/code.go", "package bare\n").commit();
    runs(&shop, "bare/code.go", "").exits(0);
    after_edit(&shop, "bare/code.go", "broken").0.exits(1);
    shop.git(&["rm", "-rq", "price"]);
    let (ran, _) = after_edit(&shop, "apart/code.go", "");
    ran.exits(1);
}

#[test]
#[ignore = "needs go"]
fn the_checks_of_a_recipe_stay_and_an_unknown_step_keeps_it_whole() {
    let shop = module();
    shop.file(
        "Makefile",
        ".PHONY: test\ntest:\n\tgo test -count=1 ./...\n\tgo vet ./...\n",
    )
    .suite("make test")
    .commit();
    runs(&shop, "cart/code.go", "cart");
    let (ran, logged) = after_edit(&shop, "cart/code.go", "func f(n int) { n = n }");
    ran.exits(1);
    assert_eq!(logged, "cart");
    shop.suite("env-check 2>/dev/null; go test -count=1 ./...")
        .commit();
    runs(&shop, "cart/code.go", "apart cart price");
}

#[test]
#[ignore = "needs go"]
fn a_replaced_module_reaches_its_importers() {
    let shop = module();
    shop.file("go.mod", "module shop\n\ngo 1.21\nrequire example.com/tax v0.0.0\nreplace example.com/tax => ./libs/tax\n")
        .file("libs/tax/go.mod", "module example.com/tax\n")
        .file("libs/tax/tax.go", "package tax\n");
    package(&shop, "apart", "_ \"example.com/tax\"", "");
    runs(shop.commit(), "libs/tax/tax.go", "apart");
}

#[test]
#[ignore = "needs go"]
fn what_was_committed_since_the_last_full_run_counts() {
    let shop = module();
    shop.commit().regress(&["full"]).exits(0);
    package(&shop, "cart", "_ \"shop/price\"", "t.Fail()");
    shop.commit().file("apart/more.go", "package apart\n");
    let (ran, logged) = shop.logging(|| shop.regress(&["--changed"]));
    ran.exits(1);
    assert_eq!(logged, ["apart", "cart"]);
}

#[test]
#[ignore = "needs go"]
fn a_source_path_runs_the_packages_that_use_it() {
    let shop = module();
    shop.commit();
    let (ran, logged) = shop.logging(|| shop.regress(&["price/code.go"]));
    ran.exits(0);
    assert_eq!(logged, ["cart", "price"]);
}

#[test]
#[ignore = "needs go"]
fn packages_that_passed_with_a_change_do_not_run_again() {
    let shop = module();
    let changed = || shop.logging(|| _ = shop.regress(&["--changed"]).exits(0)).1;
    shop.commit().regress(&["full", "--record"]).exits(0);
    shop.file("price/code.go", "package price\nconst Tax = 1\n");
    assert_eq!(changed(), ["cart", "price"]);
    assert_eq!(changed(), [""; 0]);
    shop.file("apart/code.go", "package apart\nconst Rows = 1\n");
    assert_eq!(changed(), ["apart"]);
    shop.git(&["checkout", "-q", "price"]);
    assert_eq!(changed(), ["cart", "price"]);
}
