//! The JavaScript runners. Most behaviour is checked for each of them, from one table.

mod exactness;
mod narrowing;
mod results;
mod task_runners;

use crate::support::results::Analysed;
use crate::support::{Dir, runners, shop};

/// How to start a runner, and how to write a test for it.
#[derive(Clone, Copy)]
struct Kit {
    command: &'static str,
    /// Provides `describe`, `it` and `before`.
    imports: &'static str,
    /// What stands between a group's title and a test's.
    joint: &'static str,
    is_node_20: bool,
}

const NODE: Kit = Kit {
    command: "node --test",
    imports: "const { describe, it, before } = require('node:test');",
    joint: " > ",
    is_node_20: false,
};
const NODE_20: Kit = Kit {
    is_node_20: true,
    ..NODE
};
const JEST: Kit = Kit {
    command: "jest",
    imports: "const before = beforeAll;",
    joint: " › ",
    ..NODE
};
const VITEST: Kit = Kit {
    command: "vitest run",
    imports: "import { describe, it, beforeAll as before } from 'vitest';",
    ..NODE
};
const MOCHA: Kit = Kit {
    command: "mocha 'test/**/*.test.js'",
    imports: "",
    joint: " ",
    ..NODE
};
const PLAYWRIGHT: Kit = Kit {
    command: "playwright test",
    imports: "const { test: it } = require('@playwright/test'), { describe, beforeAll: before } = it;",
    ..JEST
};
const BUN: Kit = Kit {
    command: "bun test",
    imports: "import { describe, it, beforeAll as before } from 'bun:test';",
    ..NODE
};
const DENO: Kit = Kit {
    command: "deno test -A",
    imports: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url), it = Deno.test;",
    ..NODE
};

/// One test for each named kit, in a module named after the check.
macro_rules! for_each {
    ($check:ident: $($name:ident = $kit:expr),+) => {
        mod $check {
            use super::*;
            $(
                #[test]
                #[ignore = "needs the JavaScript runners"]
                fn $name() {
                    $check($kit);
                }
            )+
        }
    };
}
use for_each;

impl Kit {
    /// A repo whose `test` script starts the runner.
    fn project(self) -> Dir {
        let shop = shop();
        shop.scripts(&[("test", self.command)])
            .file(".gitignore", "node_modules\ntest-results\n")
            .with_node_modules();
        shop
    }

    /// A test file whose `body` starts on line 2, and can call `log(text)` and `assert`.
    fn source(self, body: &str) -> String {
        let helpers = "const assert = require('node:assert'), log = (text) => require('node:fs').appendFileSync(process.env.RAN_LOG, text + '\\n');";
        format!("{} {helpers}\n{body}\n", self.imports)
    }

    /// Writes a file whose one test logs the file's path.
    fn logging_file(self, dir: &Dir, path: &str) {
        dir.file(
            path,
            self.source(&format!(
                "it('works', () => log({}));",
                serde_json::json!(path)
            )),
        );
    }

    /// A `PATH` with the runner's programs on it.
    fn path(self) -> String {
        let node = if self.is_node_20 { "node20/bin" } else { "bin" };
        format!(
            "{0}/{node}:{0}/node_modules/.bin:{1}",
            runners().display(),
            std::env::var("PATH").unwrap()
        )
    }
}

fn analyse(kit: Kit, shop: &Dir, command: &str) -> Analysed {
    shop.suite(command)
        .analyse_with(&["full"], &[("PATH", &kit.path())])
}

/// What `action` makes the fixture tests log, sorted.
fn logged_by(dir: &Dir, action: impl FnOnce()) -> Vec<String> {
    let before = dir.logged().len();
    action();
    let mut logged = dir.logged().split_off(before);
    logged.sort();
    logged
}
