//! A small product under `node --test`, in which two use cases share one module.

use serde_json::Value;

use crate::support::scoped::MAP;
use crate::support::{Dir, Ran, STRATEGY, shop};

pub const ACCOUNT: &str = "\
class Account {
  refund(sum) { return sum; }
  withdraw(sum) { return -sum; }
}
module.exports = { Account };
";
pub const ALL: [&str; 3] = ["mail", "refund", "withdraw"];
pub const REFUND_SKILL: &str = ".claude/skills/uc-01-refund/SKILL.md";
pub const OWN_ROW: &str = "| . | shop | unit | `test/*.test.js` | `npm test` | . |";

/// Committed, with no map.
pub fn bank() -> Dir {
    let shop = shop();
    shop.fill_bank();
    shop
}

/// Committed, with a complete map.
pub fn traced_bank() -> Dir {
    let shop = bank();
    shop.retrace();
    shop
}

impl Dir {
    pub fn fill_bank(&self) -> &Self {
        let account = "new (require('../src/account.js').Account)()";
        self.scripts(&[("test", "node --test")])
            .rows(&[OWN_ROW])
            .file("src/account.js", ACCOUNT)
            .file("src/mail.js", "exports.send = function send() {};\n")
            .file(REFUND_SKILL, "# Refund\n\n- `src/account.js`: `refund`\n")
            .file(".claude/skills/uc-02-withdraw/SKILL.md", "`withdraw()`\n")
            .node_test("refund", &format!("assert.equal({account}.refund(1), 1)"))
            .node_test("withdraw", &format!("{account}.withdraw(1)"))
            .node_test("mail", "require('../src/mail.js').send()")
            .commit()
    }

    pub fn rows(&self, rows: &[&str]) -> &Self {
        let id = self.path.file_name().unwrap().display();
        let text = format!(
            "## Repo ID\n\n`{id}`\n\n## Test Locations\n\n\
             | Location | Repo | Layers | Test files | Full-suite command | Run from |\n\
             | --- | --- | --- | --- | --- | --- |\n{}\n\n## Test Map\n",
            rows.join("\n")
        );
        self.file(STRATEGY, text)
    }

    /// `test/<name>.test.js`, which logs its name.
    pub fn node_test(&self, name: &str, body: &str) -> &Self {
        let text = format!(
            "const assert = require('node:assert'), fs = require('node:fs');\n\
             require('node:test')('{name}', () => {{\n\
             fs.appendFileSync(process.env.RAN_LOG, '{name}\\n');\n{body};\n}});\n"
        );
        self.file(&format!("test/{name}.test.js"), text)
    }

    /// Makes each function of `src/account.js` that has `body` differ, and do the same.
    pub fn edit_account(&self, body: &str) -> &Self {
        let text = self.read("src/account.js");
        self.file(
            "src/account.js",
            text.replace(body, &format!("void 0; {body}")),
        )
    }

    pub fn touch(&self, path: &str) -> &Self {
        self.file(path, self.read(path) + "\n")
    }

    #[track_caller]
    pub fn retrace(&self) -> &Self {
        self.regress(&["map", "trace", "-j2"]).exits(0);
        self.commit()
    }

    /// Calls `regress`, and holds it to the tests that ran.
    #[track_caller]
    pub fn runs_just(&self, args: &[&str], tests: &[&str]) -> Ran {
        let (ran, logged) = self.logging(|| self.regress(args));
        assert_eq!(logged, tests, "{ran}");
        ran
    }

    pub fn saved_map(&self) -> Value {
        serde_json::from_str(&self.read(MAP)).unwrap()
    }

    pub fn edit_map(&self, edit: impl FnOnce(&mut Value)) -> &Self {
        let mut map = self.saved_map();
        edit(&mut map);
        self.file(MAP, map.to_string())
    }
}
