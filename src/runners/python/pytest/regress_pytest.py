"""Reports pytest's results, one for each that its summary counts. Under xdist only the controller does: it hears of every test."""

import os
import re
import sys
from os.path import basename, isfile, join, realpath

events, hiding = load("regress_events"), load("regress_hiding")
encode, members = events.encode, events.members

# With one of these options, pytest tells about itself and starts no session.
QUESTIONS = ("help", "version", "markers", "cacheshow")
# The reports of subtests, in pytest 9 and in the plugin that came before it.
SUBTESTS = ("SubtestReport", "SubTestReport")
# In these hooks a plugin may change the exit status once the tests are over.
LAST_HOOKS = ("pytest_sessionfinish", "pytest_terminal_summary", "pytest_unconfigure", "pytest_runtestloop", "pytest_cmdline_main")
COLOUR = r"\x1b\[[\d;]*m"


def hook(config_module):
    hiding.patch(config_module, "_prepareconfig", prepare_and_listen)


def prepare_and_listen(prepare, *args, **kwargs):
    if os.environ.get("REGRESS_XDIST_WORKER"):
        config = prepare(*args, **kwargs)
        events.quietly(load("regress_pytest_uses").join_as_worker)(config, register_unlisted)
        return config
    report = events.begin("pytest")
    if report is None:
        return prepare(*args, **kwargs)
    listener = Listener(report)
    try:
        config = prepare(*args, **kwargs)
    except BaseException:
        listener.close()
        raise
    report.guard(listener.listen)(config)
    return config


def listen_as_plugin(config):
    report = events.begin("pytest")
    if report:
        report.guard(Listener(report).listen)(config)


def register_unlisted(manager, plugin):
    """Nobody is told of the plugin, and no list of plugins holds it."""
    (base,) = [kind for kind in type(manager).__mro__ if kind.__name__ == "PluginManager"]
    del manager._name2plugin[base.register(manager, plugin)]


def ordered(**order):
    def mark(function):
        function.pytest_impl = order
        return function

    return mark


def last_error_in(text):
    """The last lines that pytest marks with `E`, from the exception's name on."""
    blocks = re.findall(r"(?m)(?:^E(?: .*)?\n?)+", text)
    lines = [line[1:] for line in blocks[-1].splitlines()] if blocks else []
    depths = [len(line) - len(line.lstrip()) if line.strip() else len(text) for line in lines]
    return "\n".join(line[min(depths) :] for line in lines[depths.index(min(depths)) :]) if lines else None


def reason_of(result):
    if hasattr(result, "wasxfail"):
        return result.wasxfail or "expected to fail"
    reason = result.longrepr[2] if isinstance(result.longrepr, (tuple, list)) else result.longreprtext
    reason = reason.replace("Skipped: ", "", 1)
    return "" if reason in ("Skipped", "unconditional skip") else reason


def failure_of(result):
    """Its message and its trace."""
    trace = re.sub(COLOUR, "", result.longreprtext)
    crash = getattr(getattr(result.longrepr, "reprcrash", None), "message", None)
    example = re.search(r"(?ms)^(?:Expected|Differences \(|UNEXPECTED EXCEPTION).*", trace)
    message = re.sub(COLOUR, "", crash or last_error_in(trace) or (example.group() if example else trace))
    return message + events.grouped_errors(trace), trace


def may_set_status(function):
    """A project's hook may do anything. One that is installed is taken at the names in its code."""
    code = function.__code__
    if function.__module__.partition(".")[0] in ("_pytest", "xdist", "pytest_cov", __name__, "regress_pytest_uses"):
        return False
    return "-packages" not in code.co_filename or not {"exitstatus", "exit", "_exit", "SystemExit"}.isdisjoint(code.co_names)


def final_check_of(config):
    for name in LAST_HOOKS:
        for each in getattr(config.hook, name).get_hookimpls():
            if events.quietly(may_set_status)(each.function) is not False:
                return "the outcome of `%s`" % name


def has_too_many_warnings(config):
    """pytest judges this limit only when all tests pass."""
    terminal = config.pluginmanager.get_plugin("terminalreporter")
    limit = terminal._get_max_warnings() if hasattr(terminal, "_get_max_warnings") else None
    return limit is not None and len(terminal.stats.get("warnings", ())) > limit


def describe_subtest(context):
    values = ", ".join("%s=%s" % pair for pair in context.kwargs.items())
    return (" [%s]" % context.msg if context.msg else "") + (" (%s)" % values if values else "")


def line_of_load_error(text, file):
    found = re.findall(re.escape(basename(file)) + r'(?::|", line )(\d+)', text)
    return int(found[-1]) if found else None


class Listener:
    def __init__(self, report):
        self.report = report
        self.config = None
        self.items = []
        self.paths = {}
        self.places = {}
        # For each test that is running: its time so far, then its results. A plugin may yet try it again.
        self.running = {}
        # How many tests have ended, how many results were written, and how many of these failed only for their subtests.
        self.tests = self.results = self.parents = 0
        self.session = None
        self.was_cut_short = False
        # Some projects start the interpreter anew before the session, say to fix its hash seed.
        self.restarts = [hiding.Patch(os, name, self.restart) for name in ("execv", "execve")]

    def listen(self, config):
        # A cleanup that raises fails the run, and only the stack tells those after it.
        if hasattr(config, "_cleanup_stack"):
            config._cleanup_stack.push(lambda kind, error, traceback: self.close(error))
        else:
            config.add_cleanup(self.close)
        self.config = config
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        register_unlisted(config.pluginmanager, self)
        for plugin in load("regress_pytest_uses").plugins(config) if events.IS_SELECTIVE else ():
            events.quietly(register_unlisted)(config.pluginmanager, plugin)

    def restart(self, execute, *args, **kwargs):
        self.report.withdraw()
        self.report.close()
        return execute(*args, **kwargs)

    # pluggy passes arguments by their names, so each hook spells them out.
    def pytest_sessionstart(self):
        for patch in self.restarts:
            patch.undo()

    def pytest_collection_finish(self, session):
        self.items = session.items

    def pytest_collectreport(self, report):
        if report.outcome != "passed":
            self.report.guard(self.collection_ended)(report)

    # Other plugins change the outcome in this hook. It runs three times for each test, so it does little.
    @ordered(trylast=True)
    def pytest_runtest_logreport(self, report):
        try:
            nodeid, when = report.nodeid, report.when
            state = self.running.get(nodeid)
            if state is None:
                state = self.running[nodeid] = [0.0]
            if report.outcome != "passed":
                self.phase_went_otherwise(nodeid, report, state)
            elif when != "call":
                state[0] += report.duration
            elif type(report).__name__ not in SUBTESTS:
                state[0] += report.duration
                state.append(self.identity_of(nodeid, report) + ',"status":"pass"')
            # The report of a crashed xdist worker belongs to no phase.
            if when != "setup" and when != "call":
                self.test_ended(nodeid)
        except Exception:
            self.report.withdraw()

    def pytest_keyboard_interrupt(self, excinfo):
        # pytest interrupts itself after errors in collection, and when a plugin asks it to stop.
        self.was_cut_short = excinfo.typename != "Interrupted"

    def pytest_internalerror(self):
        self.was_cut_short = True

    # Some projects leave the process in this hook or soon after, to be rid of threads that hang.
    @ordered(tryfirst=True)
    def pytest_sessionfinish(self, session, exitstatus):
        self.session = session
        self.report.guard(self.session_ended)(session, exitstatus)

    def close(self, error=None):
        error = error or sys.exc_info()[1]
        self.pytest_sessionstart()
        if self.session is not None:
            self.report.guard(self.close_account)(self.session, error)
        elif not self.was_cut_short:
            self.report.guard(self.ended_without_session)(error)
        self.report.close()

    def close_account(self, session, error):
        unrun = max(0, session.testscollected - self.tests)
        status = int(session.exitstatus)
        # A plugin fails the run by adding to `testsfailed`, as pytest-cov does.
        self.report.tally(tests=self.results + unrun, failed=session.testsfailed + self.parents, odd_status=None if status in (0, 1, 5) else status)
        if error is not None:
            self.report.emit("fault", what="an error followed the last test")
        elif session.testsfailed and has_too_many_warnings(self.config):
            self.report.emit("fault", what="there are more warnings than `max-warnings` allows")

    def ended_without_session(self, error):
        kind = type(error).__name__
        if kind == "ConftestImportFailure":
            self.report.emit("test", **events.load_error(os.path.relpath(str(error.path)), error.__cause__ or error.__context__))
            self.report.emit("end")
        elif kind == "UsageError":
            self.report.emit("end")
        elif error is None and any(map(vars(self.config.option).get, QUESTIONS)):
            self.report.emit("end")
            self.report.file_under("pytest-idle")
        elif error is None:
            # A plugin has done the work in its own way.
            self.report.withdraw()

    def session_ended(self, session, status):
        for nodeid in list(self.running):
            self.test_ended(nodeid)
        option = vars(self.config.option).get
        # Under xdist the session is not told that the limit was reached.
        if session.shouldfail or session.shouldstop or 0 < (option("maxfail") or 0) <= session.testsfailed:
            self.report.emit("stops")
        elif status not in (0, 1, 5):
            self.report.emit("fault", what="pytest ended with status %d" % status)
        if session.testsfailed and option("no_cov_on_fail") and option("cov_fail_under"):
            self.report.emit("fault", what="a coverage threshold went unchecked")
        check = session.testsfailed and final_check_of(self.config)
        if check:
            self.report.emit("final_check", what=check)
        was_stopped = status == 2 and not session.testsfailed
        if not (self.was_cut_short or session.shouldfail or was_stopped):
            self.report.emit("end")

    def file_of(self, nodeid, declared_in=""):
        named = join(self.root, nodeid.partition("::")[0])
        if isfile(named):
            return realpath(named)
        # Outside the root folder, a node ID does not lead to its file.
        if not self.paths:
            self.paths = {item.nodeid: str(getattr(item, "path", None) or item.fspath) for item in self.items}
        return realpath(self.paths.get(nodeid) or next(filter(isfile, [join(self.root, declared_in)]), named))

    def collection_ended(self, result):
        test = dict(name=result.nodeid, file=self.file_of(result.nodeid))
        if result.failed:
            message, trace = failure_of(result)
            test.update(status="error", outside_tests=True, message=message, trace=trace, line=line_of_load_error(trace, test["file"]))
        else:
            test.update(status="skip", message=reason_of(result))
        self.results += 1
        self.report.emit("test", **test)

    def phase_went_otherwise(self, nodeid, result, state):
        if result.outcome in ("rerun", "retried"):
            del state[1:]
        elif result.outcome in ("failed", "skipped"):
            # A subtest's time is in that of its test, and a skipped one is counted only at some verbosity.
            if type(result).__name__ not in SUBTESTS:
                state[0] += result.duration
            elif result.skipped and not self.config.hook.pytest_report_teststatus(report=result, config=self.config)[0]:
                return
            if result.when == "???":
                self.report.emit("fault", what="an xdist worker crashed")
            state.append(self.identity_of(nodeid, result) + self.outcome_of(result))

    def test_ended(self, nodeid):
        state = self.running.pop(nodeid)
        seconds = state[0]
        self.tests += len(state) > 1
        self.results += len(state) - 1
        for result in state[1:]:
            self.report.write("test", f'{result},"ms":{int(seconds * 1e6)}e-3')
            seconds = 0

    def outcome_of(self, result):
        if result.skipped or hasattr(result, "wasxfail"):
            return members(status="skip", message=reason_of(result))
        message, trace = failure_of(result)
        if re.fullmatch(r"contains \d+ failed subtests?", message):
            # Their number is left out, so that mending one of them makes no new failure.
            message = "a subtest failed"
            self.parents += 1
        first, newline, rest = message.partition("\n")
        subtest = describe_subtest(result.context) if type(result).__name__ in SUBTESTS else ""
        return members(status="error" if result.when in ("setup", "teardown") else "fail", message=first + subtest + newline + rest, trace=trace)

    def identity_of(self, nodeid, result):
        declared_in, line, title = result.location
        key = (nodeid.partition("::")[0], declared_in)
        place = self.places.get(key)
        if place is None:
            file = self.file_of(nodeid, declared_in)
            place = (members(file=file), basename(declared_in) == basename(file))
            if not self.paths:
                self.places[key] = place
        encoded = ',"name":' + encode(nodeid) + place[0]
        if place[1] and line is not None and line >= 0:
            encoded += f',"line":{line + 1}'
        return encoded + ',"placement":"documentation"' if title.startswith("[doctest]") else encoded
