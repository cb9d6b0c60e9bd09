//! Edits that break a test which ran none of the edited code.

use super::{PYTEST, project, python_tests};

const BUS: &str = "HANDLERS = []\ndef on(handler):\n    HANDLERS.append(handler)\n    return handler\n\
    def emit():\n    return [handler() for handler in HANDLERS]\n";

#[test]
#[ignore = "needs pytest"]
fn a_module_that_uses_a_changed_name_must_still_load() {
    let report = "from util import RATES, slug\nEU = RATES['eu']\ndef title():\n    return 1\ndef file():\n    return slug(EU)\n";
    let shop = project(
        PYTEST,
        &[
            (
                "util.py",
                "RATES = {'eu': 20}\ndef slug(text):\n    return text\n",
            ),
            ("report.py", report),
            (
                "test_a.py",
                &python_tests("import util", &[("util", "assert util.RATES")]),
            ),
            (
                "test_b.py",
                &python_tests("import report", &[("title", "assert report.title()")]),
            ),
        ],
    );
    shop.recorded()
        .catches("util.py", "def slug", "def slugify")
        .catches("util.py", "'eu'", "'EU'");
}

#[test]
#[ignore = "needs node"]
fn a_javascript_module_must_still_load_and_a_computed_name_may_be_any_method() {
    let test = |module: &str, check: &str| {
        format!(
            "import test from 'node:test'; import assert from 'node:assert'; import * as it from './{module}.mjs';\n\
             test('works', () => assert({check}));"
        )
    };
    let util = "export const RATES = { eu: { tax: 1 } };\nexport function slug() {}\n\
        export class Desk {\n  onOpen() {}\n  tell(kind) { return this['on' + kind]?.(); }\n}\n";
    let report = "import { RATES, slug } from './util.mjs';\nconst EU = RATES.eu.tax;\n\
        export function title() { return 1; }\nexport function file() { return slug(EU); }\n";
    let shop = project(
        "node --test",
        &[
            ("util.mjs", util),
            ("report.mjs", report),
            ("a.test.mjs", &test("util", "!new it.Desk().tell('Close')")),
            ("b.test.mjs", &test("report", "it.title()")),
        ],
    );
    shop.recorded()
        .catches("util.mjs", "function slug", "function slugify")
        .catches("util.mjs", "eu:", "EU:")
        .catches("util.mjs", "onOpen", "onClose() { return 1; }\n  onOpen");
}

#[test]
#[ignore = "needs pytest"]
fn a_new_method_of_a_mixin_reaches_each_subclass() {
    let test = |size| {
        format!(
            "import unittest\nfrom contract import Contract\nclass TestStore(Contract, unittest.TestCase):\n    size = {size}\n"
        )
    };
    for command in [PYTEST, "python -m unittest"] {
        let shop = project(
            command,
            &[
                (
                    "contract.py",
                    "class Contract:\n    def test_made(self):\n        pass\n",
                ),
                ("test_a.py", &test(0)),
                ("test_b.py", &test(1)),
            ],
        );
        shop.recorded();
        for name in ["test_empty", "setUp"] {
            let method = format!("    def {name}(self):\n        assert self.size == 0\n    def");
            shop.catches("contract.py", "    def", &method);
        }
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_write_through_another_name_reaches_the_readers() {
    let source = "DEFAULTS = {'n': 1}\ndef options(**given):\n    own = dict(DEFAULTS)\n    own.update(given)\n    return own\n";
    let checks = [
        ("a", "assert desk.options(n=2)"),
        ("b", "assert desk.DEFAULTS['n'] == 1"),
    ];
    let tests = python_tests("import desk", &checks);
    project(PYTEST, &[("desk.py", source), ("test_desk.py", &tests)])
        .recorded()
        .catches("desk.py", "dict(DEFAULTS)", "DEFAULTS");
}

#[test]
#[ignore = "needs pytest"]
fn what_imports_decorators_and_constructors_register_counts() {
    let app = "import bus as dispatcher\nfrom mail import SENDER\ndef about():\n    return SENDER\n\
        class Flag:\n    def __init__(self):\n        dispatcher.HANDLERS.append(int)\n# end\n";
    let tests = python_tests("import app, bus", &[("emit", "assert bus.emit() == [1]")]);
    let handler =
        |value| format!("from bus import on\nSENDER = 1\n@on\ndef handle():\n    return {value}\n");
    let shop = project(
        PYTEST,
        &[
            ("bus.py", BUS),
            ("app.py", app),
            ("mail.py", &handler(1)),
            ("audit/__init__.py", "from . import handlers\n"),
            ("audit/handlers.py", &handler(2)),
            ("test_app.py", &tests),
        ],
    );
    shop.recorded()
        .catches(
            "app.py",
            "from mail import SENDER\ndef about():\n    return SENDER\n",
            "",
        )
        .catches("app.py", "# end", "import audit")
        .catches("app.py", "# end", "@dispatcher.on\ndef more():\n    pass")
        .catches("app.py", "# end", "BETA = Flag()");
}
