//! What compilers and Vite's plugins make of a project, beyond the code that its tests run.

use super::{CHANGED, project};
use crate::support::Dir;

fn test(head: &str, check: &str) -> String {
    format!(
        "{head}\ntest('works', async () => {{\n  const name = /\\w+(?=\\.test)/.exec(`${{expect.getState().testPath}}`);\n  \
        require('fs').appendFileSync(`${{process.env.RAN_LOG}}`, `${{name}}\\n`);\n  {check};\n}});\n"
    )
}

fn app(command: &str, files: &[(&str, &str)]) -> Dir {
    let shop = project(command, files);
    shop.file("package.json", "{}")
        .file("other.test.js", test("", ""))
        .with_node_modules()
        .commit()
        .recorded();
    shop
}

const VITEST: &str = "npx vitest run --globals";

#[test]
#[ignore = "needs jest and vitest"]
fn a_module_that_is_never_loaded_must_still_be_there() {
    let lazy = [
        ("page.js", "export default 1;"),
        ("app.js", "export const open = () => import('./page');"),
        ("app.test.js", &test("import './app';", "")),
    ];
    let shop = app(VITEST, &lazy);
    shop.git(&["rm", "-q", "page.js"]);
    // Under a DOM environment, Vite refuses it.
    shop.selects(0, "app");
    let mocked = [
        ("mail.js", ""),
        ("a.test.js", &test("jest.mock('./mail', () => ({}));", "")),
    ];
    let shop = app("npx jest", &mocked);
    shop.git(&["rm", "-q", "mail.js"]);
    shop.regress(&CHANGED).exits(1);
}

#[test]
#[ignore = "needs vitest"]
fn a_component_may_import_by_pattern_or_whole_or_compile_its_types() {
    let board = "import * as icons from './icons';\n// defineProps<Props>()\n\
        export default Object.keys({ ...icons, ...import.meta.glob('./widgets/*.js') }).length;";
    let settings =
        "export default { plugins: [{ name: 'vue', enforce: 'pre', transform: (text) => text }] };";
    let shop = app(
        VITEST,
        &[
            ("vite.config.mjs", settings),
            ("icons.js", "export const home = 1;\n// end"),
            ("props.ts", "export interface Props { text: string }"),
            ("Board.vue", board),
            (
                "board.test.js",
                &test("import count from './Board.vue';", "expect(count).toBe(1)"),
            ),
        ],
    );
    shop.replacing("props.ts", "text", "caption")
        .selects(0, "board");
    shop.catches("icons.js", "// end", "export const cart = 2;");
    shop.file("widgets/clock.js", "").selects(1, "board");
}

#[test]
#[ignore = "needs vitest"]
fn a_plugin_may_make_a_module_of_the_files_that_it_finds() {
    let settings = "import { glob } from 'tinyglobby';\nconst pages = await Promise.resolve('pages/*').then(glob);\n\
        export default { plugins: [{ name: 'pages', resolveId: (id) => (id === '~pages' ? '/@pages' : undefined),\n  \
        load: (id) => (id === '/@pages' ? `export default [${pages.map((it) => `() => import('/${it}')`)}];` : undefined) }] };";
    let routes = test(
        "import pages from '~pages';",
        "expect(pages).toHaveLength(1)",
    );
    let files = [
        ("vite.config.mjs", settings),
        ("pages/home.js", ""),
        ("routes.test.js", &routes),
    ];
    app(VITEST, &files)
        .file("pages/about.js", "")
        .selects(1, "routes");
}

#[test]
#[ignore = "needs vitest"]
fn constants_and_snapshots_reach_the_tests_that_do_not_name_them() {
    let status = "export class Status { static DONE = 'done'; }\nexport const done = () => Status.DONE;\n\
        export const all = () => Object.values(Status);\n// end";
    let head = "import { all, done } from './status';";
    let compared = "await expect('a = 1;').toMatchFileSnapshot('./made.js')";
    let shop = app(
        VITEST,
        &[
            ("status.js", status),
            ("made.js", "a = 1;"),
            (
                "all.test.js",
                &test(head, "expect(all()).toEqual(['done'])"),
            ),
            ("done.test.js", &test(head, "done()")),
            ("made.test.js", &test("", compared)),
        ],
    );
    shop.catches("status.js", "'done'", "'closed'")
        .catches("made.js", "1", "2");
    shop.file("New.vue", "")
        .file("new.module.css", "")
        .file("__snapshots__/other.test.js.snap", "")
        .selects(0, "other");
}

#[test]
#[ignore = "needs vitest"]
fn a_module_must_load_in_the_environment_of_each_test_file() {
    let files = [
        (
            "grid.js",
            "// top\nexport const columns = () => 3;\nexport const price = () => 1;",
        ),
        ("browser.js", "globalThis.window = {};"),
        (
            "grid.test.js",
            &test(
                "import './browser';\nimport { columns } from './grid';",
                "columns()",
            ),
        ),
        (
            "price.test.js",
            &test("import { price } from './grid';", "price()"),
        ),
    ];
    let narrow =
        "const isNarrow = window.innerWidth < 600;\nexport const columns = () => isNarrow || 3";
    app(VITEST, &files).catches("grid.js", "// top\nexport const columns = () => 3", narrow);
}

fn typed(options: &str) -> Dir {
    let settings = format!(
        r#"{{"compilerOptions":{{"types":["jest","node"],"module":"commonjs","skipLibCheck":true{options}}}}}"#
    );
    let mock =
        "import { label } from './label';\njest.mock('./user', () => ({ find: () => ({}) }));";
    let files = [
        ("tsconfig.json", &*settings),
        (
            "user.ts",
            "export const find = () => ({ name: 'a' });\n// end",
        ),
        (
            "label.ts",
            "import { find } from './user';\nexport const label = () => find().name;",
        ),
        (
            "user.test.ts",
            &test("import { find } from './user';", "find()"),
        ),
        ("label.test.ts", &test(mock, "label()")),
    ];
    app("npx jest --preset ts-jest --no-cache", &files)
}

#[test]
#[ignore = "needs ts-jest"]
fn a_body_decides_the_type_that_its_users_are_checked_against() {
    typed("")
        .replacing("user.ts", "name", "fullName")
        .regress(&CHANGED)
        .exits(1);
}

#[test]
#[ignore = "needs ts-jest"]
fn types_that_are_only_stripped_reach_no_test() {
    typed(r#","isolatedModules":true"#)
        .replacing("user.ts", "// end", "type Id = number;")
        .selects(0, "");
}
