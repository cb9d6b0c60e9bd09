//! State that outlives a Python test hides calls, and ties tests together.

use super::{CHANGED, PYTEST, project, python_test, python_tests};
use crate::support::Dir;

/// The first test leaves the state behind and minds no value. The second, in another file, minds it.
fn catches_behind(source: &str, expression: &str) {
    let first = python_tests(
        "import till",
        &[("first", &format!("till.compute(); {expression}"))],
    );
    let second = python_tests(
        "import till",
        &[
            ("second", &format!("assert {expression} == 11")),
            ("third", "pass"),
        ],
    );
    let source = format!("import functools\ndef compute():\n    return 11\n{source}\n");
    let shop = project(
        PYTEST,
        &[
            ("till.py", &source),
            ("test_a.py", &first),
            ("test_b.py", &second),
        ],
    );
    shop.recorded()
        .replacing("till.py", "return 11", "return 122");
    let ran = shop.regress(&CHANGED);
    assert!(
        ran.exits(1)
            .stdout
            .contains("FAILED test_b.py::test_second"),
        "{ran}"
    );
}

macro_rules! routes {
    ($($name:ident: $source:expr => $expression:expr,)+) => {$(
        #[test]
        #[ignore = "needs pytest"]
        fn $name() {
            catches_behind($source, $expression);
        }
    )+};
}

const MEMO_IN_OBJECT: &str = "class Till:\n    def __init__(self):\n        self.kept = None\n    def total(self, counts=True):\n        \
    if self.kept is None and counts:\n            self.kept = compute()\n        return self.kept\n";

routes! {
    a_cache: "@functools.cache\ndef get():\n    return compute()" => "till.get()",
    a_cache_by_another_name: "fast = functools.lru_cache(compute)\nget = fast" => "till.get()",
    a_memo: "memo = {}\ndef get():\n    if not memo:\n        memo[0] = compute()\n    return memo[0]" => "till.get()",
    a_global: "value = None\ndef get():\n    global value\n    value = value or compute()\n    return value" => "till.get()",
    a_decorator_of_the_projects: "def keep(f):\n    kept = {}\n    def wrapper():\n        if 0 not in kept:\n            kept[0] = f()\n        return kept[0]\n    return wrapper\n@keep\ndef get():\n    return compute()" => "till.get()",
    a_cached_property: "class Till:\n    @functools.cached_property\n    def total(self):\n        return compute()\nTILL = Till()" => "till.TILL.total",
    a_cache_that_a_function_makes: "def make():\n    @functools.cache\n    def inner():\n        return compute()\n    return inner\nget = make()" => "till.get()",
    a_memo_in_a_modules_object: &format!("{MEMO_IN_OBJECT}TILL = Till()") => "(till.Till(), till.TILL.total())[1]",
    a_memo_in_a_cached_object: &format!("{MEMO_IN_OBJECT}@functools.cache\ndef get():\n    return Till()") => "(till.Till(), till.get().total())[1]",
    a_memo_in_an_object_that_a_test_leaves: &format!("{MEMO_IN_OBJECT}ALL = []") => "(till.ALL.append(till.Till()), till.ALL[0].total())[1]",
    a_singleton: "class Till:\n    one = None\n    def __init__(self):\n        self.total = compute()\n    @classmethod\n    def get(cls):\n        cls.one = cls.one or cls()\n        return cls.one" => "till.Till.get().total",
    a_default_argument: "def get(seen=[]):\n    if not seen:\n        seen.append(compute())\n    return seen[0]" => "till.get()",
    a_generator: "def totals():\n    total = compute()\n    while True:\n        yield total\nTOTALS = totals()" => "next(till.TOTALS)",
    an_import: "TOTAL = compute()" => "till.TOTAL",
    a_child_process: "import subprocess, sys\ndef get():\n    return int(subprocess.check_output([sys.executable, '-c', 'import till; print(till.compute())']))" => "till.get()",
    a_pool: "import multiprocessing\ndef get():\n    with multiprocessing.get_context('spawn').Pool(1) as pool:\n        return pool.apply(compute)" => "till.get()",
    a_file_on_disk: "import os, tempfile\nFILE = tempfile.mkdtemp() + '/kept'\ndef get():\n    if not os.path.exists(FILE):\n        with open(FILE, 'w') as file:\n            file.write(str(compute()))\n    return int(open(FILE).read())" => "till.get()",
}

#[test]
#[ignore = "needs pytest"]
fn a_memo_in_a_tests_own_object_owes_nothing_to_other_tests() {
    let source = format!("def compute():\n    return 11\n{MEMO_IN_OBJECT}");
    let tests = python_tests(
        "import till",
        &[
            ("counts", "till.Till().total()"),
            ("idles", "till.Till().total(False)"),
        ],
    );
    project(PYTEST, &[("till.py", &source), ("test_a.py", &tests)])
        .recorded()
        .replacing("till.py", "return 11", "return 122")
        .selects(0, "counts");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_owes_a_cache_nothing_that_was_computed_after_it() {
    let source = "import functools\ndef compute():\n    return 11\n@functools.cache\ndef get(counts):\n    return counts and compute()\nget(False)\n";
    let tests = python_tests(
        "import till",
        &[
            ("early", "till.get(False)"),
            ("counts", "till.get(True)"),
            ("late", "till.get(True)"),
            ("other", "pass"),
        ],
    );
    project(PYTEST, &[("till.py", source), ("test_a.py", &tests)])
        .recorded()
        .replacing("till.py", "return 11", "return 122")
        .selects(0, "counts late");
}

#[test]
#[ignore = "needs pytest"]
fn a_wrapper_that_many_share_does_not_lead_a_cache_to_all_of_them() {
    let wrapped = String::from_iter(
        (0..20).map(|n| format!("@logged\ndef rate{n}():\n    return {n} + 0\n")),
    );
    let source = format!(
        "import functools\ndef logged(f):\n    def wrapper():\n        return f()\n    return wrapper\n{wrapped}\
         @functools.cache\ndef get():\n    return rate1()\n"
    );
    let all = String::from_iter((0..20).map(|n| format!("till.rate{n}(); ")));
    let tests = python_tests(
        "import till",
        &[("all", &format!("{all}till.get()")), ("hit", "till.get()")],
    );
    let shop = project(PYTEST, &[("till.py", &source), ("test_a.py", &tests)]);
    shop.recorded()
        .replacing("till.py", "return 2 + 0", "return 2")
        .selects(0, "all");
    shop.replacing("till.py", "return 1 + 0", "return 1")
        .selects(0, "all hit");
}

const STORE: &str = "class Store:\n    def __init__(self):\n        self.items = []\n    def add(self, item):\n        self.items.append(item)\n    \
    def last(self):\n        return self.items[-1]\nstore = Store()\ndef other():\n    return 1\n";

fn runs_both_for_an_edit_to_either(shop: &Dir) {
    shop.recorded()
        .replacing("till.py", "[-1]", "[0]")
        .selects(0, "add last")
        .says("leaves state behind");
    shop.replacing("till.py", "return 1", "return 2")
        .selects(0, "other");
    shop.replacing("till.py", "append(item)", "append(None)")
        .selects(1, "add last");
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_meet_in_a_module_run_together() {
    let first = python_tests(
        "import till",
        &[("add", "till.store.add(5)"), ("other", "till.other()")],
    );
    let second = python_tests("import till", &[("last", "assert till.store.last() == 5")]);
    runs_both_for_an_edit_to_either(&project(
        PYTEST,
        &[
            ("till.py", STORE),
            ("test_a.py", &first),
            ("test_b.py", &second),
        ],
    ));
}

#[test]
#[ignore = "needs pytest"]
fn a_name_that_many_classes_have_ties_only_the_tests_of_one() {
    let classes =
        String::from_iter((0..30).map(|n| format!("class Table{n}(till.Table):\n    rows = []\n")));
    let source = "class Table:\n    def add(self, row):\n        self.rows.append(row)\n    def last(self):\n        return self.rows[-1]\n";
    let tests = python_tests(
        "from tables import Table1, Table2",
        &[
            ("add", "Table1().add(5)"),
            ("other", "Table2().add(6)"),
            ("last", "assert Table1().last() == 5"),
        ],
    );
    let tables = format!("import till\n{classes}");
    project(
        PYTEST,
        &[
            ("till.py", source),
            ("tables.py", &tables),
            ("test_a.py", &tests),
        ],
    )
    .recorded()
    .replacing("till.py", "[-1]", "[0]")
    .selects(0, "add last");
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_meet_in_a_fixture_run_together() {
    let tests = [
        "import pytest, till\n@pytest.fixture(scope='module')\ndef shared():\n    return till.Store()\n".to_owned(),
        python_test("add", "shared", "shared.add(5)"),
        python_test("other", "", "till.other()"),
        python_test("last", "shared", "assert shared.last() == 5"),
    ];
    runs_both_for_an_edit_to_either(&project(
        PYTEST,
        &[("till.py", STORE), ("test_a.py", &tests.concat())],
    ));
}

#[test]
#[ignore = "needs pytest"]
fn a_fixture_that_a_plugin_imposes_ties_only_the_tests_that_ask_for_it() {
    let plugin = "import pytest\nclass Box: pass\n\
        @pytest.fixture(scope='session', autouse=True)\ndef _box():\n    return Box()\n\
        @pytest.fixture\ndef box(request):\n    return request.getfixturevalue('_box')\n";
    let tests = [
        "import till\n".to_owned(),
        python_test("put", "box", "box.item = till.one()"),
        python_test("other", "", "till.two()"),
        python_test("get", "_box", "assert _box.item"),
    ];
    let conftest = "import os, sys\nsys.path.append(os.path.abspath('../site-packages'))\npytest_plugins = ['boxes']\n";
    let source = "def one():\n    return 11\ndef two():\n    return 22\n";
    let shop = project(
        PYTEST,
        &[
            ("../site-packages/boxes.py", plugin),
            ("conftest.py", conftest),
            ("till.py", source),
            ("test_a.py", &tests.concat()),
        ],
    );
    shop.recorded().replacing("till.py", "22", "222");
    shop.selects(0, "other");
    shop.replacing("till.py", "11", "111");
    shop.selects(0, "get put");
}

#[test]
#[ignore = "needs pytest"]
fn a_fixture_that_each_test_clears_ties_none() {
    let source = "class Box:\n    def __init__(self):\n        self.log = Log(self)\n\
        class Log:\n    def __init__(self, box):\n        self.box, self.seen = box, {}\n\
        def one():\n    return 11\n";
    let fixtures = "import pytest, till\n@pytest.fixture(scope='session')\ndef shared():\n    return till.Box()\n\
        @pytest.fixture\ndef box(shared):\n    shared.log.seen = {}\n    return shared\n";
    let tests = [
        fixtures.to_owned(),
        python_test("first", "box", "pass"),
        python_test("second", "box", "till.one()"),
        python_test("third", "box", "pass"),
    ];
    project(
        PYTEST,
        &[("till.py", source), ("test_a.py", &tests.concat())],
    )
    .recorded()
    .replacing("till.py", "11", "111")
    .selects(0, "second");
}

#[test]
#[ignore = "needs pytest"]
fn a_module_that_a_test_makes_and_drops_is_not_kept_alive() {
    let body = "(tmp_path / 'made.py').write_text('class Box: pass\\nbox = Box()'); \
        sys.path.append(str(tmp_path)); box = weakref.ref(__import__('made').box); \
        del sys.modules['made']; gc.collect(); assert box() is None";
    let test = "import gc, sys, weakref\n".to_owned() + &python_test("drops", "tmp_path", body);
    project(PYTEST, &[("test_a.py", &test)]).recorded();
    // A project may lie in the temporary folder itself.
    let in_temporary = format!("TMPDIR=\"$PWD/..\" {PYTEST}");
    project(&in_temporary, &[("test_a.py", &test)]).recorded();
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_meet_in_a_database_run_together() {
    let source = "import sqlite3\ndb = sqlite3.connect(':memory:')\ndb.execute('create table t (n)')\n\
        def add(item):\n    rows = []\n    rows.append(item)\n    db.execute('insert into t values (?)', rows)\n\
        def last():\n    return db.execute('select n from t').fetchone()[-1]\ndef other():\n    return 1\n";
    let tests = python_tests(
        "import till",
        &[
            ("add", "till.add(5)"),
            ("other", "till.other()"),
            ("last", "assert till.last() == 5"),
        ],
    );
    runs_both_for_an_edit_to_either(&project(
        PYTEST,
        &[("till.py", source), ("test_a.py", &tests)],
    ));
}

#[test]
#[ignore = "needs pytest"]
fn a_file_that_a_cache_has_read_concerns_the_later_tests() {
    let source =
        "import functools\n@functools.cache\ndef rate():\n    return open('rate.txt').read()\n";
    let tests = python_tests(
        "import till",
        &[
            ("first", "till.rate()"),
            ("other", "pass"),
            ("second", "assert till.rate() == '7'"),
        ],
    );
    let shop = project(
        PYTEST,
        &[
            ("till.py", source),
            ("test_a.py", &tests),
            ("rate.txt", "7"),
        ],
    );
    shop.recorded()
        .file("rate.txt", "8")
        .selects(1, "first second");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_comes_to_spoil_a_value_brings_its_readers() {
    let tests = python_tests(
        "import till",
        &[
            ("first", "pass"),
            ("other", "pass"),
            ("second", "assert till.RATE == 2"),
        ],
    );
    let shop = project(PYTEST, &[("till.py", "RATE = 2\n"), ("test_a.py", &tests)]);
    shop.recorded()
        .replacing("test_a.py", "pass", "till.RATE = 3")
        .selects(1, "first second");
}

#[test]
#[ignore = "needs pytest"]
fn what_another_test_file_sets_up_is_still_there() {
    let shop = project(
        PYTEST,
        &[
            (
                "plugins.py",
                "ALL = []\ndef register(f):\n    ALL.append(f)\n    return f\ndef count():\n    return len(ALL)\n",
            ),
            (
                "mail.py",
                "import plugins\n@plugins.register\ndef send():\n    pass\n",
            ),
            (
                "test_a.py",
                &python_tests(
                    "import os\nos.environ['SHOP_MODE'] = 'test'",
                    &[("a", "pass")],
                ),
            ),
            (
                "test_b.py",
                &python_tests("from mail import send", &[("b", "send()")]),
            ),
            (
                "test_c.py",
                &python_tests(
                    "import plugins",
                    &[(
                        "c",
                        "assert plugins.count() == 1 and os.environ['SHOP_MODE']",
                    )],
                ),
            ),
        ],
    );
    shop.recorded()
        .replacing("plugins.py", "len(ALL)", "len(ALL) + 0")
        .selects(0, "c");
}

#[test]
#[ignore = "needs pytest"]
fn tests_see_no_sign_of_the_measuring() {
    let body = "import sys; assert not [it for it in os.environ if it.startswith('REGRESS_E')] and sys.gettrace() is None \
        and os.stat in os.supports_fd and os.stat('.').st_mode and 'regress' not in os.environ.get('PYTHONPATH', '')";
    for command in [PYTEST, "python -m pytest -n 1"] {
        project(command, &[("test_a.py", &python_tests("", &[("a", body)]))]).recorded();
    }
}

#[test]
#[ignore = "needs pytest"]
fn variables_and_the_working_folder_outlive_a_test() {
    let app = "import os\ndef start():\n    os.environ.setdefault('SHOP_TAX', '7')\n    pass\n\
        def tax():\n    return os.environ['SHOP_TAX']\ndef mode():\n    return os.getenv('SHOP_MODE', 'dev')\n";
    let later = [
        ("tax", "assert app.tax() == '7'"),
        ("mode", "assert app.mode() == 'dev'"),
        ("file", "open('test_b.py').close()"),
    ];
    let shop = project(
        PYTEST,
        &[
            ("app.py", app),
            (
                "test_a.py",
                &python_tests("import app", &[("start", "app.start()")]),
            ),
            ("test_b.py", &python_tests("import app", &later)),
        ],
    );
    shop.recorded()
        .replacing("app.py", "['SHOP_TAX']", "['SHOP_TAX'].strip()")
        .selects(0, "start tax");
    shop.catches("app.py", "'7'", "'8'")
        .catches("app.py", "pass", "os.environ['SHOP_MODE'] = 'live'")
        .catches("app.py", "pass", "os.chdir('/')");
}

#[test]
#[ignore = "needs pytest"]
fn the_loop_of_a_worker_thread_serves_every_test() {
    let jobs = "import queue, threading\njobs = queue.Queue()\ndef work():\n    while True:\n        n, out = jobs.get()\n        out.put(n * 2)\n\
        threading.Thread(target=work, daemon=True).start()\n\
        def double(n):\n    out = queue.Queue()\n    jobs.put((n, out))\n    return out.get()\n";
    let tests = |name, check| python_tests("from jobs import double", &[(name, check)]);
    let shop = project(
        PYTEST,
        &[
            ("jobs.py", jobs),
            ("test_a.py", &tests("zero", "assert double(0) == 0")),
            ("test_b.py", &tests("two", "assert double(2) == 4")),
        ],
    );
    shop.recorded().catches("jobs.py", "n * 2", "n * 3");
}

#[test]
#[ignore = "needs pytest"]
fn what_fixtures_set_in_the_process_ties_no_tests_together() {
    let fixtures = "import os, pytest\n@pytest.fixture(autouse=True, scope='session')\ndef zone():\n    os.environ['TZ'] = 'Asia/Tokyo'\n\
        @pytest.fixture(autouse=True)\ndef place(tmp_path):\n    os.environ['SHOP_DB'] = str(tmp_path)\n    os.chdir(tmp_path)\n";
    let tests = python_tests(
        "import app",
        &[
            ("first", "pass"),
            ("second", "app.add()"),
            ("third", "pass"),
        ],
    );
    let files = [
        ("app.py", "def add():\n    pass\n"),
        ("conftest.py", fixtures),
        ("test_a.py", &tests),
    ];
    project(PYTEST, &files)
        .recorded()
        .replacing("app.py", "pass", "return")
        .selects(0, "second");
}
