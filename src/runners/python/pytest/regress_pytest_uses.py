"""Tells the measuring where pytest's files, fixtures and tests begin, and leaves out the tests that need not run."""

import os
from os.path import realpath

events, hiding, uses = load("regress_events"), load("regress_hiding"), load("regress_uses")

NO_TESTS = 5
# Set for the workers of xdist, which measure and skip but report nothing.
WORKER = "REGRESS_XDIST_WORKER"


def hooked(**options):
    def mark(function):
        function.pytest_impl = options
        return function

    return mark


def path_of(node):
    return str(getattr(node, "path", None) or node.fspath)


def value_of(fixture):
    return (getattr(fixture, "cached_result", None) or [None])[0]


def is_imposed(fixture, item, fixtures):
    """Whether an installed plugin gives `fixture` to every test, as Faker does, and nothing asks for its value here."""
    name, code = fixture.argname, getattr(fixture.func, "__code__", None)
    if code is None or "-packages/" not in code.co_filename:
        return False
    takers = [item._fixtureinfo, *fixtures]
    # `getfixturevalue` takes the name as a string.
    functions = [getattr(item, "function", None), *(it.func for it in fixtures)]
    strings = (getattr(getattr(it, "__code__", None), "co_consts", ()) for it in functions)
    return not any(name in it.argnames for it in takers) and not any(name in it for it in strings)


def plugins(config):
    skipping = uses.skipping()
    return ([Measuring(uses.measure, config)] if uses.measure else []) + ([Skipping(skipping), LeavingUnloaded(skipping)] if skipping else []) + [Workers()]


class Measuring:
    def __init__(self, measure, config):
        self.measure = measure
        self.files, self.fixtures = set(), {}
        config.add_cleanup(events.quietly(lambda: measure.save(self.files)))

    def safely(self, action, *arguments):
        try:
            return action(*arguments)
        except Exception:
            self.measure.shared.is_opaque = True

    @hooked(hookwrapper=True)
    def pytest_make_collect_report(self, collector):
        file = path_of(collector)
        is_file = file in self.files or (os.path.isfile(file) and type(collector).__name__ != "Package")
        if is_file:
            self.files.add(file)
            earlier = self.measure.enter(self.measure.load_of(file))
        yield
        if is_file:
            self.measure.enter(earlier)

    @hooked(trylast=True)
    def pytest_collection_finish(self):
        self.safely(self.measure.state.loading_ended)
        self.safely(self.add_absent_conftests)

    def add_absent_conftests(self):
        """pytest would load one above any test file, even one that git ignores."""
        seen = set()
        for folder in map(os.path.dirname, self.files):
            while folder not in seen:
                seen.add(folder)
                folder = os.path.dirname(folder)
        conftests = [os.path.join(folder, "conftest.py") for folder in seen]
        self.measure.shared.probed.update([it for it in conftests if not os.path.exists(it)])

    @hooked(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        name, measure = fixturedef.argname, self.measure
        if fixturedef.scope == "function":
            yield
            return
        key = (fixturedef.baseid, name)
        if key not in self.fixtures:
            self.fixtures[key] = measure.new_scope("fixture")
        earlier = measure.enter(self.fixtures[key])
        earlier.including.add(self.fixtures[key])
        yield
        measure.enter(earlier)
        self.safely(self.watch, fixturedef)

    def watch(self, fixture):
        ends = self.measure.state.add_fixture(fixture.argname, lambda: value_of(fixture))
        fixture.addfinalizer(events.quietly(ends))

    @hooked(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        self.safely(self.measure.begin_test, path_of(item), item.nodeid)
        self.used = []
        yield
        self.safely(self.measure.end_test, self.measure.shared, self.used)

    @hooked(tryfirst=True)
    def pytest_runtest_call(self):
        self.safely(self.measure.set_up_ended)

    @hooked(tryfirst=True)
    def pytest_runtest_teardown(self, item):
        self.safely(self.add_fixtures, item)

    def add_fixtures(self, item):
        # The request also knows the fixtures that were asked for while the test ran.
        definitions = getattr(getattr(item, "_request", None), "_fixture_defs", {})
        for definition in definitions.values():
            scope = self.fixtures.get((getattr(definition, "baseid", None), getattr(definition, "argname", None)))
            if scope:
                self.measure.current.including.add(scope)
                if not is_imposed(definition, item, definitions.values()):
                    self.used.append(definition.argname)
                    self.measure.note_shared(value_of(definition))


class Skipping:
    def __init__(self, skipping):
        self.skipping = skipping
        self.real = {}

    def real_path(self, path):
        if path not in self.real:
            self.real[path] = realpath(path)
        return self.real[path]

    # A part of the suite cannot reach the coverage that is asked of the whole, and its report would replace the whole's.
    @hooked(tryfirst=True)
    def pytest_sessionstart(self, session):
        coverage = session.config.pluginmanager.getplugin("_cov")
        if coverage:
            coverage.options.cov_report.clear()
            coverage.options.cov_fail_under = 0

    @hooked(trylast=True)
    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if not self.skipping.holds(self.real_path(path_of(item)), item.nodeid)]

    @hooked(trylast=True)
    def pytest_sessionfinish(self, session):
        if session.exitstatus == NO_TESTS:
            session.exitstatus = 0


class LeavingUnloaded:
    """pytest 6 refuses this plugin, and then loads every file."""

    def __init__(self, skipping):
        self.unloaded = skipping.unloaded

    @hooked(tryfirst=True)
    def pytest_ignore_collect(self, collection_path):
        path = str(collection_path)
        return path in self.unloaded or (os.path.islink(path) and realpath(path) in self.unloaded) or None


class Workers:
    """xdist starts its workers after the hooks' variables are hidden."""

    @hooked(optionalhook=True)
    def pytest_xdist_setupnodes(self):
        self.earlier = os.environ.get("PYTHONPATH")
        os.environ.update({"PYTHONPATH": os.pathsep.join(filter(None, [HERE, self.earlier])), WORKER: "1"})

    @hooked(hookwrapper=True)
    def pytest_sessionstart(self):
        yield
        if os.environ.pop(WORKER, None):
            hiding.set_variable("PYTHONPATH", self.earlier)


def join_as_worker(config, register):
    del os.environ[WORKER]
    others = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry != HERE]
    hiding.set_variable("PYTHONPATH", os.pathsep.join(others) or None)
    for plugin in plugins(config)[:-1]:
        events.quietly(register)(config.pluginmanager, plugin)
