//! What Python's frameworks do with a project's code unseen. A small library stands for them.

use super::{CHANGED, PYTEST, project, python_tests};
use crate::support::Dir;

const LIBRARY: &str = "import importlib, importlib.util, os, traceback
MODELS = {}
class Model:
    def __init_subclass__(cls):
        MODELS[cls.__name__.lower()] = cls
    def save(self):
        return 1
class FastAPI:
    def __init__(self):
        self.dependency_overrides = {}
class Variable:
    def __set_name__(self, owner, name):
        setattr(owner, name, os.environ.get(name))
def log(action):
    try:
        action()
    except Exception:
        return traceback.format_exc()
def values(kind):
    return vars(kind).values()
def is_guest(app):
    return not app.dependency_overrides
def create(name):
    return MODELS[name]().save()
def field(model, name):
    return getattr(MODELS[model], name)
def settings(path):
    module, name = path.split('.')
    return dict(vars(getattr(importlib.import_module(module), name)))
def start():
    if importlib.util.find_spec('apps'):
        importlib.import_module('apps')
";

fn application(files: &[(&str, &str)]) -> Dir {
    let shop = project(&format!("PYTHONPATH=site-packages:. {PYTEST}"), files);
    shop.file("site-packages/library.py", LIBRARY)
        .file(".git/info/exclude", "site-packages\n")
        .file("test_other.py", python_tests("", &[("other", "pass")]))
        .commit()
        .recorded();
    shop
}

const MODELS: &str = "import library\nclass Line(library.Model):\n    pass\n    # end\n";

fn creating(head: &str) -> String {
    python_tests(head, &[("create", "assert library.create('line') == 1")])
}

#[test]
#[ignore = "needs pytest"]
fn a_library_may_call_a_new_method_on_a_class_that_no_test_names() {
    let own = "class Base:\n    pass\nclass Part(Base):\n    pass\n    # end\n";
    let shop = application(&[
        ("models/__init__.py", "from .line import Line\n"),
        ("models/line.py", MODELS),
        ("parts.py", own),
        ("test_a.py", &creating("import library, models, parts")),
    ]);
    let method = "def save(self):\n        return 0";
    shop.replacing("parts.py", "# end", method).selects(0, "");
    shop.catches("models/line.py", "# end", method);
}

#[test]
#[ignore = "needs pytest"]
fn a_library_may_find_a_new_module_by_its_name() {
    let shop = application(&[
        ("models.py", MODELS),
        ("conftest.py", "import library\nlibrary.start()\n"),
        ("test_a.py", &creating("import library, models")),
    ]);
    shop.file(
        "apps.py",
        "import library\nlibrary.Model.save = lambda self: 0\n",
    );
    shop.selects(1, "create other")
        .says("a library now imports apps.py");
}

#[test]
#[ignore = "needs pytest"]
fn a_library_may_read_all_of_a_class_that_a_path_names() {
    let tests = [
        ("named", "assert config.Config.LIMIT"),
        (
            "read",
            "assert library.settings('config.Config')['LIM' + 'IT'] == 9",
        ),
    ];
    application(&[
        ("config.py", "class Config:\n    LIMIT = 9\n"),
        ("test_a.py", &python_tests("import config, library", &tests)),
    ])
    .catches("config.py", "9", "8");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_may_need_the_models_that_another_file_loads() {
    let check = "assert library.create('line') == till.one()";
    let shop = application(&[
        ("models.py", MODELS),
        ("till.py", "def one():\n    return 1\n"),
        (
            "test_a.py",
            &python_tests("from models import Line", &[("line", "assert Line")]),
        ),
        (
            "test_b.py",
            &python_tests("import library, till", &[("create", check)]),
        ),
    ]);
    shop.replacing("till.py", "1", "2 - 1")
        .regress(&CHANGED)
        .exits(0);
}

#[test]
#[ignore = "needs pytest"]
fn a_fixture_may_forget_to_put_a_dependency_back() {
    let fixtures = "import pytest\nfrom main import app\n@pytest.fixture\ndef user():\n    \
        app.dependency_overrides[1] = 2\n    yield\n    app.dependency_overrides.clear()\n";
    let guest = [("guest", "assert library.is_guest(app)")];
    application(&[
        ("main.py", "import library\napp = library.FastAPI()\n"),
        ("conftest.py", fixtures),
        ("test_a.py", "def test_user(user):\n    pass\n"),
        (
            "test_b.py",
            &python_tests("import library\nfrom main import app", &guest),
        ),
    ])
    .catches("conftest.py", "app.dependency_overrides.clear()", "pass");
}

#[test]
#[ignore = "needs pytest"]
fn pytest_finds_fixtures_and_marks_that_no_test_names() {
    let helpers = "import pytest\nstrict = pytest.mark.filterwarnings('error')\n\
        @pytest.fixture(autouse=True)\ndef mode(monkeypatch):\n    monkeypatch.setenv('MODE', 'test')\n";
    let head = "from helpers import mode\nimport helpers, warnings\n# end";
    let tests = python_tests(head, &[("mode", "warnings.warn(os.environ['MODE'])")]);
    application(&[
        ("helpers.py", helpers),
        ("test_a.py", &tests),
        ("test_b.py", &tests),
    ])
    .catches("test_b.py", "from helpers import mode\n", "")
    .catches("test_b.py", "# end", "pytestmark = helpers.strict");
}

#[test]
#[ignore = "needs pytest"]
fn an_attribute_reaches_all_tests_only_if_a_base_may_hand_it_on() {
    let base = "class Model:\n    def show(self, field):\n        return getattr(self, field)\n\
        def unused(it):\n    return it.size, Line, Kind\n";
    let own = "from base import Model\nclass Part(Model):\n    size = 1\n";
    let line = "from library import Model\nclass Line(Model):\n    size = 1\n";
    let told =
        "class Told:\n    def __init_subclass__(cls):\n        library.MODELS['told'] = cls\n";
    let told = format!("import library\n{told}class Kind(Told):\n    size = 1\n");
    let head = "import library, line, told, parts\nPART = parts.Part()";
    let tests = [
        ("own", "assert PART.show('ezis'[::-1]) == 1"),
        ("line", "assert library.field('line', 'ezis'[::-1]) == 1"),
        ("told", "assert library.field('told', 'ezis'[::-1]) == 1"),
    ];
    let shop = application(&[
        ("base.py", base),
        ("parts.py", own),
        ("line.py", line),
        ("told.py", &told),
        ("test_a.py", &python_tests(head, &tests)),
    ]);
    shop.catches("line.py", "= 1", "= 2");
    shop.catches("told.py", "= 1", "= 2");
    shop.replacing("parts.py", "= 1", "= 2").selects(1, "own");
}

#[test]
#[ignore = "needs pytest"]
fn globals_holds_only_the_names_of_its_own_module() {
    let named = "import rates\nSIZE = 1\ndef find(name):\n    return rates.__name__ and globals()[name.upper()]\ndef size():\n    return SIZE\n";
    let tests = [
        ("find", "assert named.find('size') == 1"),
        ("rate", "assert rates.RATE"),
    ];
    let shop = application(&[
        ("named.py", named),
        ("rates.py", "RATE = 1\n"),
        ("test_a.py", &python_tests("import named, rates", &tests)),
    ]);
    shop.replacing("rates.py", "1", "2").selects(0, "rate");
    shop.replacing("named.py", "= 1", "= 2").selects(1, "find");
}

#[test]
#[ignore = "needs pytest"]
fn a_conftest_that_is_collected_is_no_new_module() {
    let shop = application(&[
        (
            "pytest.ini",
            "[pytest]\npython_files = *.py\nnorecursedirs = site-packages\n",
        ),
        ("checks/conftest.py", "import pytest\n"),
        ("checks/a.py", &python_tests("", &[("a", "assert 1")])),
    ]);
    (shop.replacing("checks/a.py", "assert 1", "assert 2")).selects(0, "a");
}

#[test]
#[ignore = "needs pytest"]
fn a_library_may_fill_a_setting_from_the_variable_of_its_name() {
    let settings =
        "import library\nclass Settings(library.Model):\n    SHOP_MODE = library.Variable()\n";
    let tests = [(
        "mode",
        "assert library.field('settings', 'SHOP' + '_MODE') is None",
    )];
    let shop = application(&[
        ("settings.py", settings),
        (
            "test_a.py",
            &python_tests("import library, settings", &tests),
        ),
    ]);
    shop.run(shop.command(&CHANGED).env("SHOP_MODE", "closed"))
        .exits(1);
}

#[test]
#[ignore = "needs pytest"]
fn a_library_s_class_passes_on_the_members_of_its_mixins_and_bases() {
    let mixins =
        "class Sized:\n    size = 1\n    # end\ndef unused(it):\n    return it.size, it.weight\n";
    let line = "import library\nfrom mixins import Sized\nclass Line(Sized, library.Model):\n    def own(self):\n        pass\n\
        class BaseModel(library.Model):\n    pass\n\
        class Box(BaseModel):\n    weight = 1\n    def own(self):\n        pass\n    # end\n";
    let tests = [
        (
            "line",
            "assert library.create('line') == library.field('line', 'ezis'[::-1])",
        ),
        (
            "box",
            "assert library.create('box') == library.field('box', 'thgiew'[::-1])",
        ),
    ];
    let shop = application(&[
        ("mixins.py", mixins),
        ("line.py", line),
        ("test_a.py", &python_tests("import library, line", &tests)),
    ]);
    for file in ["mixins.py", "line.py"] {
        shop.catches(file, "= 1", "= 2");
        shop.catches(file, "# end", "def save(self):\n        return 0");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_class_or_an_import_may_be_found_by_a_computed_name() {
    let config = "class Base:\n    pass\nclass Test(Base):\n    LIMIT = 1\n";
    let finding = "import library, schemas\nfrom rates import RATE\n\
        def setting(name):\n    return library.settings(f'config.{name.title()}')\n\
        def schema(name):\n    return getattr(schemas, name.title())\n\
        def rate(name):\n    return globals()[name.upper()]\n\
        def unused():\n    return Test.LIMIT\n";
    let tests = [
        ("setting", "assert 1 in finding.setting('test').values()"),
        (
            "schema",
            "assert 1 in library.values(finding.schema('test'))",
        ),
        ("rate", "assert finding.rate('rate') == 1"),
    ];
    let shop = application(&[
        ("config.py", config),
        ("schemas.py", config),
        ("rates.py", "RATE = 1\n"),
        ("finding.py", finding),
        (
            "test_a.py",
            &python_tests("import config, finding, library", &tests),
        ),
    ]);
    for file in ["config.py", "schemas.py", "rates.py"] {
        shop.catches(file, "= 1", "= 2");
    }
}

#[test]
#[ignore = "needs pytest"]
fn to_show_a_module_or_to_patch_it_is_not_to_look_through_it() {
    let tests = [
        ("fails", "assert library.log(till.fail)"),
        ("patch", "with mock.patch('mailer.send'): pass"),
        ("size", "import mailer; assert mailer.SIZE"),
    ];
    let head = "import library, till\nfrom unittest import mock";
    let shop = application(&[
        ("till.py", "def fail():\n    raise ValueError(1)\n"),
        ("mailer.py", "SIZE = 1\ndef send():\n    pass\n"),
        ("test_a.py", &python_tests(head, &tests)),
    ]);
    shop.replacing("till.py", "1", "2").selects(0, "fails");
    shop.replacing("mailer.py", "1", "2")
        .selects(0, "patch size");
}
