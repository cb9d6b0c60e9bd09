//! Edits that break a test which ran none of the edited code.

use super::{CHANGED, PYTEST, project, python_tests};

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
        class _Flag:\n    def __init__(self):\n        dispatcher.HANDLERS.append(int)\n# end\n";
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
        .catches("app.py", "# end", "BETA = _Flag()");
}

const STORE: &str = "ITEMS = []\ndef create():\n    ITEMS.append(1)\ndef count():\n    return len(ITEMS)\ndef pay():\n    return 1\n";

#[test]
#[ignore = "needs pytest"]
fn a_failure_that_the_second_run_does_not_repeat_is_told() {
    let once = "store.create(); assert open(os.environ['RAN_LOG']).read().count('pay') > 2";
    let tests = |name, body| python_tests("import store", &[(name, body)]);
    let shop = project(
        PYTEST,
        &[
            ("store.py", STORE),
            ("test_a.py", &tests("pay", "pass")),
            ("test_b.py", &tests("count", "assert store.count() < 2")),
        ],
    );
    shop.recorded().replacing("test_a.py", "pass", once);
    let ran = shop.regress(&CHANGED);
    ran.exits(0).says("test_pay failed only in the smaller run");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_comes_to_leave_state_brings_in_its_readers() {
    let tests = |name, body| python_tests("import store", &[(name, body)]);
    let shop = project(
        PYTEST,
        &[
            ("store.py", STORE),
            ("test_a.py", &tests("pay", "assert store.pay()")),
            ("test_b.py", &tests("count", "assert store.count() < 2")),
            ("test_c.py", &tests("other", "pass")),
        ],
    );
    shop.recorded()
        .replacing("store.py", "return 1", "create()\n    return 1");
    let (ran, logged) = shop.logging(|| shop.regress(&CHANGED));
    ran.exits(0).says("a test now leaves `ITEMS` changed");
    assert_eq!(logged, ["count", "pay", "pay"]);
    shop.replacing("store.py", "    create()", "    create(); create()")
        .selects(1, "count pay");
}

#[test]
#[ignore = "needs pytest"]
fn a_new_test_may_spoil_a_database_or_an_empty_attribute() {
    let head = "import sqlite3\ndb = sqlite3.connect(':memory:')\ndb.execute('create table items (n)')\n\
        class Session:\n    def __init__(self):\n        self.user = None\nsession = Session()\n# new\n";
    let checks = [
        (
            "empty",
            "assert not db.execute('select * from items').fetchall()",
        ),
        ("guest", "assert not session.user"),
    ];
    let shop = project(PYTEST, &[("test_a.py", &python_tests(head, &checks))]);
    shop.recorded();
    for body in [
        "db.execute('insert into items values (1)')",
        "session.user = 1",
    ] {
        shop.catches(
            "test_a.py",
            "# new",
            &format!("def test_new():\n    {body}"),
        );
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_new_test_may_spoil_a_shared_fixture() {
    for (value, spoil, is_clean) in [
        ("[]", "shared.append(1)", "not shared"),
        (
            "sqlite3.connect('')",
            "shared.execute('create table t (n)')",
            "shared.execute('create table t (n)')",
        ),
        (
            "tmp_path_factory.mktemp('d')",
            "(shared / 'a').write_text('')",
            "not list(shared.iterdir())",
        ),
    ] {
        let tests = format!(
            "import pytest, sqlite3\n@pytest.fixture(scope='module')\ndef shared(tmp_path_factory):\n    return {value}\n\
             def test_other():\n    pass\n# new\ndef test_old(shared):\n    assert {is_clean}\n"
        );
        let new = format!("def test_new(shared):\n    {spoil}");
        project(PYTEST, &[("test_a.py", &tests)])
            .recorded()
            .catches("test_a.py", "# new", &new);
    }
}

#[test]
#[ignore = "needs mocha"]
fn a_new_call_under_mocha_reaches_the_readers_of_what_it_may_write() {
    let test =
        |check| format!("const store = require('../store');\nit('works', () => {{ {check}; }});");
    let store = "const items = [];\nexports.add = () => items.push(1);\nexports.count = () => items.length;\n";
    let shop = project(
        "npx mocha",
        &[
            ("store.js", store),
            ("test/a.js", &test("void 0")),
            (
                "test/b.js",
                &test("require('assert').equal(store.count(), 0)"),
            ),
        ],
    );
    shop.with_node_modules()
        .recorded()
        .catches("test/a.js", "void 0", "store.add()");
}

#[test]
#[ignore = "needs pytest"]
fn modules_load_in_the_order_of_a_full_run_where_that_matters() {
    let tests = |module: &str| {
        let body = format!("assert {module}.count() == 0");
        python_tests(&format!("import {module}"), &[(module, &body)])
    };
    let shop = project(
        PYTEST,
        &[
            ("orders.py", "import users\ndef count():\n    return 0\n"),
            ("users.py", "def count():\n    return 0\n"),
            ("test_orders.py", &tests("orders")),
            ("test_users.py", &tests("users")),
        ],
    );
    let cycle = "from orders import count as orders\ndef count():\n    return orders() * 0";
    shop.recorded()
        .catches("users.py", "def count():\n    return 0", cycle);
    // With `users` first, the same cycle is harmless.
    shop.git(&["mv", "test_users.py", "test_a.py"]);
    shop.file(
        "users.py",
        "from orders import count as _\ndef count():\n    return 0\n",
    )
    .recorded()
    .replacing("orders.py", "return 0", "return 1 - 1")
    .selects(0, "orders");
}

#[test]
#[ignore = "needs pytest"]
fn what_libraries_read_of_models_and_do_to_arguments_counts() {
    let library = "class BaseModel:\n    @classmethod\n    def rules(cls):\n        return cls.__doc__, getattr(cls, 'Con' + 'fig').extra\n\
        class App:\n    is_open = True\nclass Guard:\n    def __init__(self, app):\n        app.is_open = False\n";
    let app = "from library import App, BaseModel, Guard\napp = App()\ndef log(extra):\n    pass\n\
        class User(BaseModel):\n    'A user.'\n    class Config:\n        extra = 'ignore'\n# end\n";
    let checks = [
        ("open", "assert app.is_open"),
        ("rules", "assert User.rules() == ('A user.', 'ignore')"),
    ];
    let tests = python_tests("from main import User, app", &checks);
    let shop = project(
        &format!("PYTHONPATH=site-packages {PYTEST}"),
        &[
            ("site-packages/library.py", library),
            ("main.py", app),
            (
                "fakes.py",
                "import pytest\n@pytest.fixture(autouse=True)\ndef fake():\n    1 / 0\n",
            ),
            ("test_main.py", &tests),
        ],
    );
    shop.recorded()
        .catches("main.py", "ignore", "forbid")
        .catches("main.py", "A user", "One user")
        .catches("main.py", "# end", "guard = Guard(app)")
        .catches("test_main.py", "from", "from fakes import fake\nfrom");
}

#[test]
#[ignore = "needs pytest"]
fn a_new_object_may_join_the_one_whose_part_it_is_given() {
    let library = "RULES = []\nclass Table:\n    name = 'name'\nclass Index:\n    def __init__(self, column):\n        RULES.append(column)\n";
    let tests = python_tests(
        "import library, tables",
        &[("plain", "assert not library.RULES")],
    );
    let shop = project(
        &format!("PYTHONPATH=site-packages {PYTEST}"),
        &[
            ("site-packages/library.py", library),
            (
                "tables.py",
                "from library import Index, Table\nusers = Table()\n# end\n",
            ),
            ("test_tables.py", &tests),
        ],
    );
    shop.recorded()
        .catches("tables.py", "# end", "by_name = Index(users.name)");
}

#[test]
#[ignore = "needs jest"]
fn a_module_must_load_under_each_mock_and_may_be_taken_whole() {
    let api = "const config = require('./config');\nexports.tries = () => config.tries;\n// end\n";
    let test =
        |head: &str, check: &str| format!("{head}\ntest('works', () => expect({check}).toBe(1));");
    let mock = "jest.mock('./config', () => ({ tries: 1 }));";
    let locales = "const { all } = require('./locales');";
    let shop = project(
        "npx jest",
        &[
            ("package.json", "{}"),
            (
                "config.js",
                "module.exports = { tries: 1, http: { wait: 1 } };",
            ),
            ("api.js", api),
            ("en.js", "module.exports = { hello: 1 };"),
            ("locales.js", "exports.all = { en: require('./en') };"),
            ("a.test.js", &test("require('./api');", "1")),
            ("b.test.js", &test(mock, "require('./api').tries()")),
            ("c.test.js", &test(locales, "Object.keys(all.en).length")),
        ],
    );
    shop.with_node_modules()
        .recorded()
        .catches("api.js", "// end", "const WAIT = config.http.wait;")
        .catches("en.js", "hello: 1", "hello: 1, bye: 2");
}

#[test]
#[ignore = "needs pytest"]
fn a_quoted_type_names_its_class() {
    let models = "import dataclasses, typing\n@dataclasses.dataclass\nclass Address:\n    city: str = ''\n\
        @dataclasses.dataclass\nclass Order:\n    address: 'Address | None'\ndef blank():\n    return Address()\n";
    let check = "assert get_type_hints(Order)['address'].__args__[0]()";
    let head = "from typing import get_type_hints\nfrom models import Order";
    let tests = python_tests(head, &[("order", check)]);
    project(PYTEST, &[("models.py", models), ("test_order.py", &tests)])
        .recorded()
        .catches("models.py", "    city", "    postcode: str\n    city");
}

#[test]
#[ignore = "needs pytest"]
fn a_new_import_may_load_a_module_before_a_test_file_has_prepared_for_it() {
    let head = "import os\nos.environ['SHOP_DEBUG'] = '1'\nimport config";
    let shop = project(
        PYTEST,
        &[
            ("config.py", "import os\nDEBUG = os.getenv('SHOP_DEBUG')\n"),
            ("cart.py", "def total():\n    return 1\n"),
            (
                "test_a.py",
                &python_tests("import cart", &[("total", "assert cart.total()")]),
            ),
            (
                "test_b.py",
                &python_tests(head, &[("debug", "assert config.DEBUG")]),
            ),
        ],
    );
    shop.recorded()
        .catches("cart.py", "def", "import config\ndef");
}
