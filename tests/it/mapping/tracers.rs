//! What each runner's trace finds. One shop is written in each language, and traced by each of its runners.

use serde_json::{Value, json};

use crate::support::{Dir, Ran, runners, shop};

/// Two use cases live in `account`, whose import calls `rate`. Nothing imports `unrelated`.
#[derive(Clone, Copy)]
struct Kit {
    command: &'static str,
    language: Language,
    /// What a JavaScript test file starts with.
    imports: &'static str,
    is_node_20: bool,
}

#[derive(Clone, Copy)]
enum Language {
    CommonJs,
    Modules,
    TypeScript,
    Python,
    Go,
}

/// The files of a shop.
struct Written {
    account: String,
    /// The tests that refund, that withdraw, and that start a program.
    tests: [String; 3],
    /// What the first two call.
    functions: [&'static str; 2],
}

const ACCOUNT: &str = "function rate() { return 2; }\nconst RATE = rate();\n\
    function refund(amount) { return amount * RATE; }\n\
    class Account {\n  withdraw(amount) { return -amount; }\n}\n";

impl Kit {
    const fn new(command: &'static str, language: Language, imports: &'static str) -> Self {
        Self {
            command,
            language,
            imports,
            is_node_20: false,
        }
    }

    fn write(self, shop: &Dir) -> Written {
        match self.language {
            Language::CommonJs => self.javascript(shop, "js", "module.exports ="),
            Language::Modules => self.javascript(shop, "mjs", "export"),
            Language::TypeScript => self.javascript(shop, "ts", "export"),
            Language::Python => python(shop),
            Language::Go => go(shop),
        }
    }

    fn javascript(self, shop: &Dir, extension: &str, export: &str) -> Written {
        let import = |names: &str, from: &str| match self.language {
            Language::CommonJs => format!("const {{ {names} }} = require('{from}');\n"),
            Language::TypeScript => format!(
                "import {{ {names} }} from '{}';\n",
                from.trim_end_matches(".ts")
            ),
            _ => format!("import {{ {names} }} from '{from}';\n"),
        };
        let account = format!("src/account.{extension}");
        let head = format!(
            "{}\n{}{}",
            self.imports,
            import("refund, Account", &format!("../{account}")),
            import("execSync", "node:child_process"),
        );
        let tests = [
            ("refund", "refund(1);"),
            ("withdraw", "new Account().withdraw(1);"),
            ("program", "execSync('true');"),
        ]
        .map(|(name, body)| {
            let path = format!("test/{name}.test.{extension}");
            shop.file(&path, format!("{head}it('works', () => {{ {body} }});\n"));
            path
        });
        let options = json!({ "types": ["jest", "node"], "target": "es2022", "module": "commonjs", "isolatedModules": true, "esModuleInterop": true });
        shop.file(
            &account,
            format!("{ACCOUNT}{export} {{ refund, Account }};\n"),
        )
        .file(&format!("src/unrelated.{extension}"), "")
        .file(
            "tsconfig.json",
            json!({ "compilerOptions": options }).to_string(),
        )
        .scripts(&[("test", self.command)])
        .file(".gitignore", "node_modules\ncoverage\n")
        .with_node_modules();
        Written {
            account,
            tests,
            functions: ["refund", "Account.withdraw"],
        }
    }

    fn full_suite(self) -> &'static str {
        match self.language {
            Language::Python | Language::Go => self.command,
            _ => "npm test",
        }
    }
}

fn python(shop: &Dir) -> Written {
    let account = "src/shop/account.py";
    shop.file("src/shop/__init__.py", "")
        .file("src/shop/unrelated.py", "")
        .file(".gitignore", "__pycache__\n")
        .file("pytest.ini", "[pytest]\npythonpath = src\n")
        .file(
            account,
            "def rate():\n    return 2\nRATE = rate()\ndef refund(amount):\n    return amount * RATE\n\
             class Account:\n    def withdraw(self, amount):\n        return -amount\n",
        );
    let tests = [
        ("refund", "refund(1)"),
        ("withdraw", "thread = threading.Thread(target=Account().withdraw, args=[1]); thread.start(); thread.join()"),
        ("program", "subprocess.run(['true'])"),
    ]
    .map(|(name, body)| {
        let path = format!("test/test_{name}.py");
        let head = "import subprocess, threading, unittest\nfrom shop.account import Account, refund\n";
        shop.file(&path, format!("{head}class Test(unittest.TestCase):\n    def test(self):\n        {body}\n"));
        path
    });
    Written {
        account: account.to_owned(),
        tests,
        functions: ["refund", "Account.withdraw"],
    }
}

fn go(shop: &Dir) -> Written {
    let account = "account/account.go";
    shop.file("go.mod", "module shop\n\ngo 1.22\n")
        .file("unrelated/unrelated.go", "package unrelated\n")
        .file(
            account,
            "package account\n\nvar factor = rate()\n\nfunc rate() int { return 2 }\n\n\
             func Refund(amount int) int { return amount * factor }\n\ntype Account struct{}\n\n\
             func (a *Account) Withdraw(amount int) int { return -amount }\n",
        );
    let tests = [
        ("Refund", r#""shop/account""#, "account.Refund(1)"),
        ("Withdraw", r#""shop/account""#, "(&account.Account{}).Withdraw(1)"),
        ("Program", r#""os/exec""#, r#"exec.Command("true").Run()"#),
    ]
    .map(|(name, imports, body)| {
        let package = name.to_lowercase();
        let path = format!("test/{package}/{package}_test.go");
        shop.file(&path, format!("package {package}\n\nimport (\"testing\"; {imports})\n\nfunc Test{name}(t *testing.T) {{ {body} }}\n"));
        path
    });
    Written {
        account: account.to_owned(),
        tests,
        functions: ["Refund", "Account.Withdraw"],
    }
}

/// Traces the committed `shop`, and returns its map.
fn trace(shop: &Dir, kit: Kit) -> Value {
    shop.suite(kit.full_suite()).commit();
    shop.regress(&["init"]).exits(0);
    retrace(shop, kit);
    assert_eq!(shop.git(&["status", "--porcelain", "--", ":!.claude"]), "");
    shop.saved_map()
}

fn retrace(shop: &Dir, kit: Kit) -> Ran {
    let mut command = shop.command(&["map", "trace", "--jobs", "2"]);
    if kit.is_node_20 {
        let path = std::env::var("PATH").unwrap();
        command.env("PATH", format!("{}/node20/bin:{path}", runners().display()));
    }
    let ran = shop.run(&mut command);
    ran.exits(0);
    ran
}

/// The file of each test of `token`, with the function that it was seen to call.
fn calls_for(map: &Value, token: &str) -> Vec<(String, String)> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let mappings = map["mappings"].as_array().unwrap().iter();
    mappings
        .filter(|it| it["token"] == token)
        .map(|it| (text(&it["test"]), text(&it["evidence"][0]["symbol"])))
        .collect()
}

fn separates_two_use_cases_of_one_module(kit: Kit) {
    let shop = shop();
    let Written {
        account,
        tests,
        functions,
    } = kit.write(&shop);
    let documented = functions.into_iter().chain(["rate"]);
    for (token, function) in ["UC-01", "UC-02", "UC-03"].into_iter().zip(documented) {
        let document =
            format!("# {token}\n\n## Key Functions\n\n- `{function}()` in `{account}`\n");
        shop.file(
            &format!(".claude/skills/{}-money/SKILL.md", token.to_lowercase()),
            document,
        );
    }

    let map = trace(&shop, kit);

    for (index, token) in ["shop:UC-01", "shop:UC-02"].into_iter().enumerate() {
        let expected = (
            format!("shop/{}", tests[index]),
            functions[index].to_owned(),
        );
        assert_eq!(calls_for(&map, token), [expected]);
        let planned = shop.regress(&[token, "--dry-run"]);
        let name = |index: usize| ["refund", "withdraw"][index];
        planned
            .exits(0)
            .says(name(index))
            .never_says(name(1 - index));
    }
    assert_eq!(calls_for(&map, "shop:UC-03"), []);
    shop.file(
        ".claude/skills/uc-03-money/SKILL.md",
        format!("`{}`", functions[0]),
    );
    retrace(&shop, kit)
        .prints("Traced 0 test files; 3 unchanged.")
        .prints("shop:UC-03: 1 test");
}

const NODE: Kit = Kit::new(
    "node --test",
    Language::CommonJs,
    "const { it } = require('node:test');",
);
const NODE_MODULES: Kit = Kit::new(
    "node --test",
    Language::Modules,
    "import { it } from 'node:test';",
);
const VITEST: &str = "import { it } from 'vitest';";

macro_rules! traced_by {
    ($($name:ident = $kit:expr,)+) => {$(
        #[test]
        #[ignore = "needs the real runners"]
        fn $name() {
            separates_two_use_cases_of_one_module($kit);
        }
    )+};
}

traced_by! {
    node_separates_use_cases = NODE,
    node_separates_use_cases_in_es_modules = NODE_MODULES,
    node_20_separates_use_cases = Kit { is_node_20: true, ..NODE_MODULES },
    mocha_separates_use_cases = Kit::new("mocha", Language::CommonJs, ""),
    mocha_separates_use_cases_under_c8 = Kit::new("c8 --check-coverage mocha --parallel", Language::Modules, ""),
    jest_separates_use_cases = Kit::new("jest --coverage", Language::CommonJs, ""),
    jest_separates_use_cases_in_typescript = Kit::new("jest --preset ts-jest", Language::TypeScript, ""),
    vitest_separates_use_cases = Kit::new("vitest run", Language::Modules, VITEST),
    vitest_separates_use_cases_in_typescript = Kit::new("vitest run --pool=threads", Language::TypeScript, VITEST),
    pytest_separates_use_cases = Kit::new("pytest -n 2", Language::Python, ""),
    unittest_separates_use_cases = Kit::new("PYTHONPATH=src python -m unittest discover -s test", Language::Python, ""),
    go_separates_use_cases = Kit::new("go test -coverprofile=cover.out ./...", Language::Go, ""),
}

#[test]
#[ignore = "needs node"]
fn a_linked_package_is_followed_through_its_source_map() {
    let shop = shop();
    let map =
        json!({ "version": 3, "sources": ["../src/pay.ts"], "names": [], "mappings": "AAAA" });
    shop.scripts(&[("test", NODE.command)])
        .file(".gitignore", "node_modules\n")
        .file("pay/src/pay.ts", "export function pay() {}\n")
        .file("pay/dist/pay.js", "function pay() {}\nexports.pay = pay;\n//# sourceMappingURL=pay.js.map\n")
        .file("pay/dist/pay.js.map", map.to_string())
        .file("node_modules/foreign/index.js", "exports.help = () => {};\n")
        .file(
            "test/pay.test.js",
            "require('node:test').it('pays', () => { require('pay/dist/pay').pay(); require('foreign').help(); });\n",
        );
    shop.file(
        ".claude/skills/uc-01-pay/SKILL.md",
        "`pay` in `pay/src/pay.ts`\n",
    );
    std::os::unix::fs::symlink("../pay", shop.path.join("node_modules/pay")).unwrap();

    let map = trace(&shop, NODE);

    let expected = ("shop/test/pay.test.js".to_owned(), "pay".to_owned());
    assert_eq!(calls_for(&map, "shop:UC-01"), [expected]);
}
