//! Each real runner lists its own tests, and its parts run them once.

use super::*;

const LOG: &str =
    "const log = (text) => require('fs').appendFileSync(process.env.RAN_LOG, text + '\\n');";

/// A repo with this `test` script, and a test at each path that logs the path.
fn javascript(script: &str, imports: &str, paths: &[&str]) -> Dir {
    let shop = shop();
    shop.scripts(&[("test", script)])
        .file(".gitignore", "node_modules\ntest-results\n")
        .with_node_modules();
    for path in paths {
        shop.file(
            path,
            format!("{imports} {LOG}\nit('works', () => log({path:?}));\n"),
        );
    }
    shop
}

const VITEST: &str = "import { it } from 'vitest';";

#[test]
#[ignore = "needs the JavaScript runners"]
fn jest_follows_its_own_configuration() {
    let files = ["checks/[id].js", "checks/a b.js", "checks/a.js"];
    let shop = javascript("jest", "", &[&files[..], &["ignored.test.js"]].concat());
    shop.file(
        "jest.config.js",
        "module.exports = { testMatch: ['**/checks/*.js'] };",
    );
    shards(&shop, &["full"], 2).share(&files);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn vitest_runs_no_namesake_twice() {
    let files = ["a.test.js", "b/a.test.js", "c.spec.js"];
    for script in ["vitest run", "vitest --run"] {
        shards(&javascript(script, VITEST, &files), &["full"], 2).share(&files);
    }
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn every_part_of_mocha_loads_the_files_without_tests() {
    let shop = javascript(
        "mocha --recursive -R dot",
        "",
        &["test/a.js", "test/deep/b.js"],
    );
    shop.file(
        "test/setup.js",
        format!("{LOG} beforeEach(() => log('hook'));"),
    );
    let shards = shards(&shop, &["full"], 2);
    assert_eq!(
        shards.logged,
        [["hook", "test/a.js"], ["hook", "test/deep/b.js"]]
    );
    shards.merge(&[]).exits(0);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_root_hook_in_a_test_file_keeps_mocha_whole() {
    let shop = javascript("mocha", "afterEach(() => {});", &["test/a.js", "test/b.js"]);
    shards(&shop, &["full"], 2).stay_whole(&["test/a.js", "test/b.js"], "can run apart");
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn node_applies_its_own_patterns() {
    let files = ["a.test.js", "lib/b_test.js", "test/[id].js"];
    let imports = "const { it } = require('node:test');";
    let shop = javascript(
        "node --test",
        imports,
        &[&files[..], &["lib/other.js"]].concat(),
    );
    shop.file("test/helper.js", "module.exports = {};");
    shards(&shop, &["full"], 2).share(&files);

    let node_20 = format!("{}/node20/bin:{}", runners().display(), runners_on_path());
    let run = |shard| {
        shard_with(
            &shop,
            &["full", "--command", "node --test"],
            shard,
            &[("PATH", &node_20)],
        )
    };
    let (_, logged) =
        shop.logging(|| ["1/2", "2/2"].map(|shard| run(shard).exits(0).says("is split").code));
    assert_eq!(logged, files);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn playwright_runs_its_setup_project_for_every_part() {
    let imports = "const { test: it } = require('@playwright/test');";
    let shop = javascript(
        "playwright test",
        imports,
        &["a.spec.js", "b.spec.js", "login.setup.js"],
    );
    shop.file(
        "playwright.config.js",
        "module.exports = { projects: [{ name: 'setup', testMatch: /setup/ }, { name: 'web', dependencies: ['setup'] }] };",
    );
    let shards = shards(&shop, &["full"], 2);
    assert_eq!(
        shards.logged,
        [
            ["a.spec.js", "login.setup.js"],
            ["b.spec.js", "login.setup.js"]
        ]
    );
    shards.merge(&[]).exits(0);
}

pub(super) fn python(command: &str, names: &[&str]) -> Dir {
    let shop = shop();
    shop.suite(command).file(
        "conftest.py",
        "import os, pytest\n@pytest.fixture\ndef log():\n    with open(os.environ['RAN_LOG'], 'a') as file:\n        yield lambda text: print(text, file=file)\n",
    );
    for name in names {
        shop.file(
            &format!("tests/test_{name}.py"),
            format!("def test_{name}(log):\n    log('{name}')\n"),
        );
    }
    shop
}

#[test]
#[ignore = "needs pytest"]
fn pytest_keeps_its_filters_whatever_its_verbosity() {
    let shop = python("cd tests && pytest -k 'not slow'", &["a", "b", "c", "slow"]);
    shop.file("pytest.ini", "[pytest]\naddopts = -vv -ra\n")
        .file(
            "tests/test_warns.py",
            "import warnings\nwarnings.warn('see a.py::b')\n",
        );
    shards(&shop, &["full"], 2).share(&["a", "b", "c"]);
}

#[track_caller]
fn ran_once_each(shop: &Dir) {
    let mut logged = shop.logged();
    logged.sort();
    assert_eq!(logged, ["a", "b"]);
}

/// Two test files, of which the second fails if the first has been imported.
fn with_registry(command: &str) -> Dir {
    let shop = python(command, &[]);
    shop.file("tests/base.py", "class Model: pass\n")
        .file(
            "tests/test_a.py",
            "import base\nclass Order(base.Model): pass\ndef test_a(log): log('a')\n",
        )
        .file(
            "tests/test_a.py_rules/test_b.py",
            "import base\ndef test_b(log): log('b'); assert not base.Model.__subclasses__()\n",
        )
        .file("pytest.ini", "[pytest]\npythonpath = tests\n");
    shop
}

#[test]
#[ignore = "needs pytest"]
fn a_part_of_pytest_imports_all_that_the_whole_would() {
    for command in ["pytest", "cd tests && pytest -n 2"] {
        let shop = with_registry(command);
        let shards = shards(&shop, &["full"], 2);
        ran_once_each(&shop);
        shards.merge(&[]).exits(1).prints("Gate result: FAIL");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_part_of_a_scoped_pytest_imports_the_selected_files_and_no_others() {
    let shop = with_registry("pytest");
    shop.file("tests/test_c.py", "raise ImportError\n");
    let mut product = shop.product(&[[".", "shop", "pytest", "."]], "");
    for file in ["tests/test_a.py", "tests/test_a.py_rules/test_b.py"] {
        product.maps_test(file, serde_json::json!({}), &["UC-08"]);
    }
    product.stamp();
    let shards = shards(&shop, &["shop:UC-08"], 2);
    ran_once_each(&shop);
    shards.merge(&[]).exits(1).prints("Gate result: FAIL");
}

#[test]
#[ignore = "needs pytest"]
fn a_failed_listing_keeps_the_run_whole_and_the_merge_fails() {
    let shop = python("pytest", &["a", "b"]);
    shop.file("tests/test_broken.py", "def (");
    let shards = shards(&shop, &["full"], 2);
    shards.stay_whole(&[], "the listing of its tests failed");
    shards.merge(&[]).exits(1).prints("Gate result: FAIL");
}

#[test]
#[ignore = "needs rspec"]
fn rspec_lists_the_file_that_runs_a_shared_example() {
    let shop = shop();
    let log =
        |text| format!("it('works') {{ File.write(ENV['RAN_LOG'], \"{text}\\n\", mode: 'a') }}");
    shop.suite("rspec")
        .file(".rspec", "--require shared\n")
        .file(
            "spec/shared.rb",
            format!("RSpec.shared_examples('any') {{ {} }}", log("shared")),
        )
        .file(
            "spec/a_spec.rb",
            format!("RSpec.describe('a') {{ {} }}", log("a")),
        )
        .file(
            "spec/b_spec.rb",
            "RSpec.describe('b') { include_examples 'any' }",
        );
    shards(&shop, &["full"], 2).share(&["a", "shared"]);
}

fn go(command: &str) -> Dir {
    let shop = shop();
    shop.suite(command)
        .file("go.mod", "module shop\n\ngo 1.21\n");
    for (dir, name, tag) in [
        (".", "root", ""),
        ("a", "a", ""),
        ("b", "b", "//go:build extra\n\n"),
    ] {
        shop.file(
            &format!("{dir}/{name}_test.go"),
            format!(
                "{tag}package {name}\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nfunc TestWorks(t *testing.T) {{\n\
                 \tfile, _ := os.OpenFile(os.Getenv(\"RAN_LOG\"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)\n\
                 \tfile.WriteString(\"{name}\\n\")\n}}\n"
            ),
        );
    }
    shop
}

#[test]
#[ignore = "needs go"]
fn go_splits_packages_under_its_tags() {
    shards(&go("go test -tags extra -count=1 ./..."), &["full"], 3).share(&["a", "b", "root"]);
}

#[test]
#[ignore = "needs go"]
fn a_go_package_without_tests_is_still_compiled() {
    let shop = go("go test -count=1 ./...");
    shop.file("untested/code.go", "package untested\n");
    shards(&shop, &["full"], 3)
        .merge(&["--strict"])
        .exits(0)
        .never_says("no test ran");
    shop.file(
        "untested/code.go",
        "package untested\n\nvar Number int = \"text\"\n",
    );
    let shards = shards(&shop, &["full"], 3);
    shards.ran[2].exits(1).says("is split into 3 units");
    shards.merge(&[]).exits(1);
}

#[test]
#[ignore = "needs cargo"]
fn cargo_splits_targets_and_keeps_the_doc_tests() {
    let log = |name| {
        format!(
            "use std::io::Write; std::fs::File::options().append(true).create(true)\
             .open(std::env::var(\"RAN_LOG\").unwrap()).unwrap().write_all(b\"{name}\\n\").unwrap();"
        )
    };
    let test = |name| format!("#[test] fn works() {{ {} }}\n", log(name));
    let shop = shop();
    shop.suite("cargo test")
        .file(
            "Cargo.toml",
            "[package]\nname = 'shop'\nedition = '2021'\n[features]\nextra = []\n[[test]]\nname = 'extra'\nrequired-features = ['extra']\n",
        )
        .file("src/lib.rs", format!("//! ```\n//! {}\n//! ```\n{}", log("doc"), test("lib")))
        .file("src/main.rs", format!("fn main() {{}}\n{}", test("bin")))
        .file("tests/api.rs", test("api"))
        .file("tests/extra.rs", test("extra"));
    shards(&shop, &["full"], 2)
        .share(&["api", "bin", "doc", "lib"])
        .merge(&["--strict"])
        .exits(0);
    shards(&shop, &["full", "--command", "cargo test --tests"], 2).share(&["api", "bin", "lib"]);

    shop.file("examples/broken.rs", "fn main() { nonsense }");
    shards(&shop, &["full"], 2)
        .stay_whole(&[], "listing")
        .merge(&[])
        .exits(1);
}

#[test]
#[ignore = "needs the JavaScript runners"]
fn a_coverage_threshold_counts_only_while_coverage_is_measured() {
    let files = ["a.test.js", "b.test.js"];
    let shop = javascript("jest", "", &files);
    shop.file(
        "jest.config.js",
        "module.exports = { coverageThreshold: { global: { lines: 1 } } };",
    );
    shards(&shop, &["full"], 2).share(&files);
    shards(&shop, &["full", "--command", "jest --coverage"], 2)
        .stay_whole(&files, "coverage threshold");
}
