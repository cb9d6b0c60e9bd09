"""Reports the results of unittest's text runner, which Django's runner uses too."""

import sys
from os.path import realpath

events, hiding = load("regress_events"), load("regress_hiding")
quietly = events.quietly

# What these modules call is a test, a fixture or a `load_tests`.
TEST_CALLERS = ("unittest.case", "unittest.suite", "unittest.loader")

real_paths = {}


def hook(module):
    if module.__name__ == "unittest":
        hiding.patch(module.TestProgram, "__init__", lambda *args, **kwargs: run_program("unittest", *args, **kwargs))
        hiding.patch(module.TextTestRunner, "run", run_alone)
        hiding.patch(module.TestSuite, "run", run_unheard)
        hiding.patch(module.TestCase, "run", run_unheard)
    else:
        hiding.patch(module.DiscoverRunner, "run_tests", lambda *args, **kwargs: run_program("django", *args, **kwargs))


def callers():
    frame = sys._getframe(1)
    while frame:
        yield frame
        frame = frame.f_back


def leads_to_tests(frames):
    """Whether a test program has come to call or import the project's tests. The innermost frame is first."""
    for frame in frames:
        if frame.f_code is run_program.__code__:
            return False
        if frame.f_code.co_name == "<module>" or frame.f_globals.get("__name__") in TEST_CALLERS:
            return True
    return False


def run_program(label, program, *args, **kwargs):
    """The report begins before the test files are imported, since they may start runners or end the process."""
    report = events.begin(label)
    if report is None:
        return program(*args, **kwargs)
    was_heard = False

    def run_if_own(run, *args, **kwargs):
        nonlocal was_heard
        if was_heard or leads_to_tests(callers()):
            return run(*args, **kwargs)
        was_heard = True
        patch.undo()
        return run_heard(report, run, *args, **kwargs)

    patch = hiding.Patch(sys.modules["unittest"].TextTestRunner, "run", run_if_own)
    error = None
    try:
        return program(*args, **kwargs)
    except BaseException as raised:
        error = raised
        raise
    finally:
        if not was_heard:
            patch.undo()
            report.guard(ended_unheard)(report, error)
            report.close()
        elif label == "django":
            quietly(django_ended)(report, args[0], error)
        elif isinstance(error, Exception):
            report.amend("fault", what="an error followed the last test")


def django_ended(report, runner, error):
    """Django tears its databases down after the last result, and a project's own runner may have the last word."""
    if error is not None:
        report.amend("fault", what="an error followed the last test")
    for kind in type(runner).__mro__:
        if not kind.__module__.startswith("django.") and {"run_tests", "suite_result"} & set(vars(kind)):
            report.amend("final_check", what="the verdict of `%s`" % kind.__name__)


def ended_unheard(report, error):
    import traceback

    if isinstance(error, Exception):
        report.emit("test", **events.load_error("loading tests", error))
        report.emit("end")
    elif error is None or not leads_to_tests(reversed([frame for frame, _ in traceback.walk_tb(error.__traceback__)])):
        # The program has printed its help, or has given the tests to a runner that we cannot hear.
        report.withdraw()


def run_alone(run, *args, **kwargs):
    """A script calls the text runner itself."""
    is_django = any(frame.f_globals.get("__name__") == "django.test.runner" for frame in callers())
    report = events.begin("django" if is_django else "unittest")
    return run_heard(report, run, *args, **kwargs) if report else run(*args, **kwargs)


def run_unheard(run, *args, **kwargs):
    """Some other runner runs tests. A runner that they start must not be taken for it."""
    reveal = quietly(hiding.hide)() if hiding.is_asked() else None
    try:
        return run(*args, **kwargs)
    finally:
        if reveal:
            quietly(reveal)()


def run_heard(report, run, runner, *args, **kwargs):
    listeners = []
    measuring = quietly(begin_selective_run)(*args) if events.IS_SELECTIVE else None

    def make_result(make):
        result = make()
        listeners.append(report.guard(Listener)(result, report, measuring))
        return result

    patch = report.guard(hiding.Patch)(runner, "_makeResult", make_result)
    try:
        result = run(runner, *args, **kwargs)
        report.guard(lambda: listeners[0].run_ended())()
        return result
    finally:
        if patch:
            patch.undo()
        if measuring:
            quietly(measuring.save)()
        report.close()


def begin_selective_run(suite):
    hook = load("regress_unittest_uses")
    if hook.leave_out(suite, lambda test: describe(test).get("file")):
        hook.pass_without_tests()
    # Django's worker processes run their tests unseen.
    return hook.Measuring() if hook.uses.measure and not hasattr(suite, "subsuites") else None


def real_path(file):
    if file not in real_paths:
        real_paths[file] = file and realpath(file)
    return real_paths[file]


def file_of(module):
    return real_path(getattr(sys.modules.get(module), "__file__", None))


@quietly
def line_of(test, file):
    function = getattr(type(test), test._testMethodName)
    for _ in range(20):
        if not hasattr(function, "__wrapped__"):
            break
        function = function.__wrapped__
    code = function.__code__
    return code.co_firstlineno if real_path(code.co_filename) == file else None


def describe(test):
    name = test.id()
    example = getattr(test, "_dt_test", None)
    if example is not None:
        line = None if example.lineno is None else example.lineno + 1
        return dict(name=name, file=real_path(example.filename), line=line, placement="documentation")
    if type(test).__module__ == "unittest.loader":
        return dict(name=test._testMethodName, outside_tests=type(test).__name__ != "ModuleSkipped")
    if not hasattr(test, "_testMethodName"):
        # A fixture of a class or module, named like `setUpClass (module.Class)`.
        owner = name.partition("(")[2].rstrip(")")
        return dict(name=name, file=file_of(owner) or file_of(owner.rpartition(".")[0]), outside_tests=True)
    file = file_of(type(test).__module__)
    return dict(name=name, file=file, line=line_of(test, file), selector=type(test).__name__ + "." + test._testMethodName)


def import_error(text):
    """The place and the last exception of the traceback that the loader keeps as text."""
    import re

    places = [place for place in re.findall(r'File "([^"<]+)", line (\d+)(?:, in <module>)?\n', text) if "site-packages" not in place[0]]
    found = dict(message=re.split(r'(?m)^  File ".*\n(?:    .*\n)*', text)[-1].strip())
    if places:
        found.update(file=realpath(places[-1][0]), line=int(places[-1][1]))
    return found


class Listener:
    """A test is one record, as in `Ran 3 tests`, however many of its subtests fail."""

    def __init__(self, result, report, measuring):
        self.measuring = measuring
        self.result = result
        self.report = report
        self.running = {}
        self.has_failure = False
        self.observe("startTest", self.started)
        self.observe("stopTest", self.stopped)
        self.observe("addFailure", lambda test, err: self.failed(test, err, "fail"))
        self.observe("addError", lambda test, err: self.failed(test, err, "error"))
        self.observe("addSubTest", self.subtest_ended)
        self.observe("addSkip", self.skipped)
        self.observe("addExpectedFailure", lambda test, err: self.skipped(test, "expected to fail"))
        self.observe("addUnexpectedSuccess", lambda test: self.record(test, status="fail", message="unexpected success"))
        self.observe("addSuccess", lambda test: self.record(test, status="pass"))

    def observe(self, name, observer):
        original, observer = getattr(self.result, name), self.report.guard(observer)

        def observed(*args, **kwargs):
            value = original(*args, **kwargs)
            observer(*args, **kwargs)
            return value

        setattr(self.result, name, observed)

    def run_ended(self):
        if self.has_failure and self.result.wasSuccessful():
            # The project's own result class has taken failures back, as one that retries tests does.
            self.report.withdraw()
        result = self.result
        failed = [test for test, _ in [*result.failures, *result.errors]] + list(result.unexpectedSuccesses)
        # A failed subtest stands for its test.
        names = {(test.test_case if type(test).__name__ == "_SubTest" else test).id() for test in failed}
        self.report.tally(tests=result.testsRun, failed=len(names))
        self.report.emit("stops" if self.result.shouldStop else "end")

    def started(self, test):
        described = describe(test)
        self.running[id(test)] = (described, events.perf_counter())
        if self.measuring:
            self.measuring.started(described.get("file"), described["name"])

    def stopped(self, test):
        if self.measuring:
            self.measuring.stopped()
        record, start = self.running.pop(id(test), ({}, None))
        # No outcome was given if a test was interrupted.
        if "status" in record:
            self.report.emit("test", ms=events.milliseconds_since(start), **record)

    def record(self, test, **outcome):
        self.has_failure |= outcome["status"] in ("fail", "error")
        record, _ = self.running.get(id(test), (None, None))
        if record is None:
            self.report.emit("test", **dict(describe(test), **outcome))
        elif record.get("status") not in ("fail", "error"):
            record.update(outcome)
        elif outcome["status"] in ("fail", "error"):
            events.add_failure(record, outcome["status"], outcome["message"], outcome.get("trace"))

    def skipped(self, test, reason):
        whole = test if id(test) in self.running else getattr(test, "test_case", test)
        # One subtest that ran makes it a test that ran.
        if whole is test or "status" not in self.running[id(whole)][0]:
            self.record(whole, status="skip", message=str(reason), outside_tests=False)

    def subtest_ended(self, test, subtest, err):
        if err is None:
            self.record(test, status="pass", message="")
        else:
            self.failed(test, err, "fail" if issubclass(err[0], test.failureException) else "error", subtest.id()[len(test.id()) :])

    def failed(self, test, error, status, subtest=""):
        message = events.summary(error[1])
        if hasattr(test, "_dt_test") and "\nFailed example:" in message:
            message = message[message.index("\nFailed example:") + 1 :]
        first, newline, rest = message.partition("\n")
        trace = quietly(self.result._exc_info_to_string)(error, test) or ""
        outcome = dict(status=status, message=first + subtest + newline + rest + events.grouped_errors(trace), trace=trace)
        if type(test).__module__ == "unittest.loader":
            outcome.update(import_error(str(error[1])))
        if id(test) not in self.running:
            # The fixture of a class or module has failed.
            self.report.emit("stops")
        self.record(test, **outcome)
