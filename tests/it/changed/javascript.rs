//! Which test files of Jest, Vitest, Mocha and `node --test` an edit reaches.

use super::{CHANGED, PYTEST, project, python_tests};
use crate::support::{Dir, runners};

/// A runner, and how its files are written.
#[derive(Clone, Copy)]
struct Kit {
    script: &'static str,
    extension: &'static str,
    /// What a test file starts with.
    head: &'static str,
}

const NODE: Kit = Kit {
    script: "node --test",
    extension: "js",
    head: "const { it } = require('node:test');",
};
const JEST: Kit = Kit {
    script: "jest",
    extension: "js",
    head: "",
};
const MOCHA: Kit = Kit {
    script: "mocha",
    ..JEST
};
const VITEST: Kit = Kit {
    script: "vitest run",
    extension: "ts",
    head: "import { it } from 'vitest';",
};

const TILL: &str = "const RATE = 2;\nfunction add(a, b) { return a + b; }\nconst taxed = (n) => n * RATE;\n\
    class Drawer {\n  count() { return 0; }\n  async later() { return [1].map((n) => n - 1)[0]; }\n}\n";

impl Kit {
    fn is_common_js(self) -> bool {
        self.extension == "js"
    }

    fn source(self) -> String {
        format!("src/till.{}", self.extension)
    }

    fn test(self, shop: &Dir, name: &str, body: &str) {
        let from = if self.script.contains("ts-jest") {
            "src/till".to_owned()
        } else {
            self.source()
        };
        let imports = match self.is_common_js() {
            true => format!("const fs = require('node:fs'), till = require('../{from}');"),
            false => format!("import * as fs from 'node:fs';\nimport * as till from '../{from}';"),
        };
        let test = format!(
            "{}\n{imports}\nit('{name}', async () => {{\n  fs.appendFileSync(`${{process.env.RAN_LOG}}`, '{name}\\n');\n  \
             if (!({body})) throw new Error('wrong');\n}});\n",
            self.head
        );
        shop.file(&format!("test/{name}.test.{}", self.extension), test);
    }

    fn shop(self) -> Dir {
        let shop = project("npm test", &[]);
        let export = if self.is_common_js() {
            "module.exports ="
        } else {
            "export"
        };
        shop.scripts(&[("test", self.script)])
            .with_node_modules()
            .file(".git/info/exclude", "coverage\n.nyc_output\n")
            .file(
                &self.source(),
                format!("{TILL}{export} {{ add, taxed, Drawer }};\n"),
            );
        self.test(&shop, "add", "till.add(1, 2) === 3");
        self.test(&shop, "count", "new till.Drawer().count() === 0");
        self.test(&shop, "later", "await new till.Drawer().later() === 0");
        self.test(&shop, "taxed", "till.taxed(2) === 4");
        shop.commit();
        shop
    }
}

fn selects_by_function(kit: Kit, shop: &Dir) {
    let source = &kit.source();
    shop.recorded().selects(3, "");
    assert_eq!(shop.git(&["status", "--porcelain"]), "");
    shop.replacing(source, "a + b", "b + a")
        .selects(0, "add")
        .says("calls `add` in src/till");
    shop.replacing(source, "n - 1", "n - 2").selects(1, "later");
    shop.replacing(source, "n - 2", "n - 1")
        .replacing(source, "return 0", "return 1 - 1")
        .selects(0, "count later");
    shop.replacing(
        source,
        "const taxed = (n) => n * RATE;",
        "// Tax.\nconst taxed = (n) =>\n  (n * RATE)",
    )
    .selects(0, "");
    shop.replacing(source, "RATE = 2", "RATE = 30")
        .selects(1, "taxed");
}

#[test]
#[ignore = "needs jest"]
fn measuring_lets_go_of_the_memory_of_files_that_have_run() {
    let script = "node --max-old-space-size=400 node_modules/jest/bin/jest.js --runInBand";
    let kit = Kit { script, ..JEST };
    let shop = kit.shop();
    for number in 0..10 {
        let holds_80_mb = "(till.held = new Array(1e7).fill(0)) && !globalThis.gc";
        kit.test(&shop, &format!("large{number}"), holds_80_mb);
    }
    shop.commit();
    selects_by_function(kit, &shop);
}

macro_rules! selected_by {
    ($($name:ident = $kit:expr,)+) => {$(
        #[test]
        #[ignore = "needs the real runners"]
        fn $name() {
            selects_by_function($kit, &$kit.shop());
        }
    )+};
}

selected_by! {
    node_selects_by_function = NODE,
    node_selects_in_es_modules = Kit { extension: "mjs", head: "import { it } from 'node:test';", ..NODE },
    node_selects_in_typescript = Kit { extension: "mts", head: "import { it } from 'node:test';", ..NODE },
    jest_selects_by_function = JEST,
    jest_selects_in_workers_under_coverage = Kit { script: "jest -w 2 --coverage --coverageThreshold='{\"global\":{\"functions\":100}}'", ..JEST },
    jest_selects_beside_v8_coverage = Kit { script: "jest --coverage --coverageProvider=v8 --coverageThreshold='{\"global\":{\"functions\":100}}'", ..JEST },
    mocha_selects_by_function = MOCHA,
    mocha_selects_in_parallel = Kit { script: "mocha --parallel --jobs 2", ..MOCHA },
    mocha_selects_under_c8 = Kit { script: "c8 --100 mocha", extension: "mjs", ..MOCHA },
    mocha_selects_under_nyc = Kit { script: "nyc --check-coverage --functions 100 mocha", ..MOCHA },
    vitest_selects_by_function = VITEST,
    vitest_selects_in_threads = Kit { script: "vitest run --pool=threads", extension: "mjs", ..VITEST },
}

#[test]
#[ignore = "needs Node 20"]
fn node_20_selects_by_function() {
    let shop = NODE.shop();
    shop.suite(&format!("{}/node20/bin/node --test", runners().display()))
        .commit();
    selects_by_function(NODE, &shop);
}

#[test]
#[ignore = "needs ts-jest"]
fn under_a_type_check_a_body_reaches_its_callers_and_a_type_every_test() {
    let kit = Kit {
        script: "jest --preset ts-jest",
        extension: "ts",
        head: "",
    };
    let shop = kit.shop();
    let options = r#"{"compilerOptions":{"types":["jest","node"],"target":"es2022","module":"commonjs","strict":false,"skipLibCheck":true}}"#;
    shop.file("tsconfig.json", options)
        .file("src/order.ts", "export interface Order { id: number }\n")
        .recorded();
    shop.replacing("src/till.ts", "a + b", "b + a")
        .selects(0, "add");
    shop.replacing("src/order.ts", "number", "string")
        .selects(0, "add count later taxed")
        .says("the tests check types");
}

#[test]
#[ignore = "needs the real runners"]
fn new_code_must_load_and_a_new_test_runs() {
    for kit in [NODE, JEST, MOCHA, VITEST] {
        let (shop, source) = (kit.shop(), &kit.source());
        shop.recorded()
            .replacing(source, "class", "function unused() { return 1; }\nclass")
            .selects(0, "");
        kit.test(&shop, "new", "till.add(0, 0) === 1");
        shop.selects(1, "new");
        kit.test(&shop, "new", "till.add(0, 0) === 0");
        shop.selects(0, "new");
        shop.replacing(source, "return 1;", "const a = 1; const a = 2;")
            .regress(&CHANGED)
            .exits(1);
    }
}

#[test]
#[ignore = "needs the real runners"]
fn data_programs_and_computed_names_are_followed() {
    for kit in [NODE, JEST, VITEST] {
        let shop = kit.shop();
        kit.test(
            &shop,
            "reads",
            "fs.readFileSync('rate.txt', 'utf8') === '7' && !fs.existsSync('local.cfg')",
        );
        kit.test(&shop, "names", "Object.keys(till).length === 3");
        kit.test(
            &shop,
            "program",
            "process.getBuiltinModule('child_process').execSync('cat note.txt').length === 0",
        );
        shop.file("rate.txt", "7")
            .file("note.txt", "")
            .commit()
            .recorded();
        shop.file("rate.txt", "8").selects(1, "program reads");
        shop.file("rate.txt", "7").selects(0, "program reads");
        shop.replacing(&kit.source(), "{ add, ", "{ RATE, add, ")
            .selects(1, "names program taxed");
    }
}

#[test]
#[ignore = "needs mocha"]
fn mochas_files_share_their_modules_and_root_hooks() {
    let shop = MOCHA.shop();
    let state = "let rate; const items = [];\nconst compute = () => 7;\nexports.rate = () => { if (!rate) rate = compute(); return rate; };\n\
        exports.add = (item) => { items.push(item); };\nexports.last = () => items[0];\n";
    MOCHA.test(
        &shop,
        "a",
        "(require('../src/state').add(5), require('../src/state').rate())",
    );
    MOCHA.test(
        &shop,
        "b",
        "require('../src/state').rate() === 7 && global.ready",
    );
    MOCHA.test(&shop, "c", "require('../src/state').last() === 5");
    let with_hook = shop.read("test/taxed.test.js") + "before(() => { global.ready = true; });\n";
    shop.file("src/state.js", state)
        .file("test/taxed.test.js", with_hook)
        .recorded();
    shop.replacing("src/state.js", "items[0]", "items.at(0)")
        .selects(0, "a c");
    shop.catches("src/state.js", "=> 7", "=> 8")
        .catches("src/state.js", "push(item)", "push(0)")
        .catches("test/taxed.test.js", "= true", "= false");
}

#[test]
#[ignore = "needs vitest"]
fn without_isolation_no_file_is_skipped_for_code_that_an_earlier_one_loaded() {
    let kit = Kit {
        script: "vitest run --no-isolate --no-file-parallelism",
        ..VITEST
    };
    let shop = kit.shop();
    shop.file(
        "src/early.ts",
        "const compute = () => 7;\nexport const EARLY = compute();\n",
    );
    kit.test(
        &shop,
        "a",
        "await import('../src/early.ts') // This file is the largest, so it goes first.\n",
    );
    kit.test(&shop, "b", "(await import('../src/early.ts')).EARLY === 7");
    shop.recorded().catches("src/early.ts", "=> 7", "=> 8");
}

#[test]
#[ignore = "needs the real runners"]
fn the_checks_in_a_command_run_with_any_change() {
    for kit in [NODE, JEST] {
        let shop = kit.shop();
        let test = format!("{} && npm run lint", kit.script);
        shop.scripts(&[("test", &test), ("lint", "./lint.sh")])
            .script("lint.sh", "! grep -r FIXME src")
            .commit()
            .recorded();
        shop.replacing(&kit.source(), "class", "// FIXME\nclass")
            .regress(&CHANGED)
            .exits(1);
        shop.regress(&CHANGED).exits(1);
    }
}

#[test]
#[ignore = "needs jest and pytest"]
fn a_command_with_runners_of_two_languages_runs_the_new_tests_of_both() {
    let shop = JEST.shop();
    let of_python = |name, body| python_tests("", &[(name, body)]);
    shop.suite(&format!("{PYTEST} && npm test"))
        .file("checks/test_old.py", of_python("old", "pass"))
        .commit();
    shop.recorded();
    JEST.test(&shop, "new", "false");
    shop.selects(1, "add count later new taxed");
    JEST.test(&shop, "new", "true");
    shop.regress(&CHANGED).exits(0);
    shop.file("checks/test_late.py", of_python("late", "assert False"))
        .selects(1, "late");
}
