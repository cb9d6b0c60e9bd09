"""Reports the results of unittest's text runner, which Django's runner uses too."""

import os
import sys

from regress_events import after, begin, load_error, milliseconds_since, perf_counter, quietly, summary


def hook(unittest):
    run = unittest.TextTestRunner.run
    create_tests = unittest.TestProgram.createTests

    def run_and_listen(runner, *args, **kwargs):
        is_django = sys._getframe(1).f_globals.get("__name__") == "django.test.runner"
        report = begin("django" if is_django else "unittest")
        if report is None:
            return run(runner, *args, **kwargs)
        make_result = runner._makeResult
        runner._makeResult = lambda: listened_to(make_result(), report)
        result = None
        try:
            result = run(runner, *args, **kwargs)
            return result
        finally:
            del runner._makeResult
            if getattr(result, "shouldStop", False):
                report.emit("stops")
            report.close(result is not None and not getattr(result, "shouldStop", False))

    def create_tests_or_report(*args, **kwargs):
        try:
            return create_tests(*args, **kwargs)
        except BaseException as error:
            report_broken_module(error)
            raise

    unittest.TextTestRunner.run = run_and_listen
    unittest.TestProgram.createTests = create_tests_or_report


@quietly
def report_broken_module(error):
    report = begin("unittest")
    is_exit = not isinstance(error, Exception)
    if not is_exit:
        report.emit("test", **load_error("loading tests", error))
    report.close(not is_exit)


def listened_to(result, report):
    quietly(Listener)(result, report)
    return result


def file_of(module):
    file = getattr(sys.modules.get(module), "__file__", None)
    return file and os.path.realpath(file)


@quietly
def line_of(test, file):
    function = getattr(type(test), test._testMethodName)
    for _ in range(20):
        function = getattr(function, "__wrapped__", function)
    code = function.__code__
    return code.co_firstlineno if os.path.realpath(code.co_filename) == file else None


def describe(test):
    name = test.id()
    example = getattr(test, "_dt_test", None)
    if example is not None:
        line = None if example.lineno is None else example.lineno + 1
        return dict(name=name, file=example.filename and os.path.realpath(example.filename), line=line, placement="documentation")
    if type(test).__module__ == "unittest.loader":
        return dict(name=test._testMethodName, outside_tests=type(test).__name__ != "ModuleSkipped")
    if not hasattr(test, "_testMethodName"):
        # A fixture of a class or module, named like `setUpClass (module.Class)`.
        owner = name.partition("(")[2].rstrip(")")
        return dict(name=name, file=file_of(owner) or file_of(owner.rpartition(".")[0]), outside_tests=True)
    file = file_of(type(test).__module__)
    return dict(name=name, file=file, line=line_of(test, file), selector=type(test).__name__ + "." + test._testMethodName)


def import_error(text):
    """The place and the last line of the traceback that the loader keeps as text."""
    import re

    places = [place for place in re.findall(r'File "([^"<]+)", line (\d+)(?:, in <module>)?\n', text) if "site-packages" not in place[0]]
    found = dict(message=text.strip().rpartition("\n")[2])
    if places:
        found.update(file=os.path.realpath(places[-1][0]), line=int(places[-1][1]))
    return found


class Listener:
    """A test is one record, as in `Ran 3 tests`, however many of its subtests fail."""

    def __init__(self, result, report):
        self.result = result
        self.report = report
        self.current = None
        after(result, "startTest", self.started)
        after(result, "stopTest", self.stopped)
        after(result, "addFailure", lambda test, error: self.failed(test, error, "fail"))
        after(result, "addError", lambda test, error: self.failed(test, error, "error"))
        after(result, "addSubTest", self.subtest_ended)
        after(result, "addSkip", self.skipped)
        after(result, "addExpectedFailure", lambda test, error: self.skipped(test, "expected to fail"))
        after(result, "addUnexpectedSuccess", lambda test: self.record(test, status="fail", message="unexpected success"))
        after(result, "addSuccess", lambda test: self.record(test, status="pass"))

    def started(self, test):
        self.start = perf_counter()
        self.current = describe(test)

    def stopped(self, test):
        record, self.current = self.current, None
        # No outcome was given if a test was interrupted.
        if record and "status" in record:
            self.report.emit("test", ms=milliseconds_since(self.start), **record)

    def record(self, test, **outcome):
        if self.current is None:
            self.report.emit("test", **dict(describe(test), **outcome))
        elif self.current.get("status") not in ("fail", "error"):
            self.current.update(outcome)

    def skipped(self, test, reason):
        is_subtest = hasattr(test, "test_case")
        if not (is_subtest and self.current.get("status") == "pass"):
            self.record(test, status="skip", message=str(reason), outside_tests=False)

    def subtest_ended(self, test, subtest, error):
        if error is None:
            self.record(test, status="pass", message="")
        else:
            self.failed(test, error, "fail" if issubclass(error[0], test.failureException) else "error", subtest.id()[len(test.id()) :])

    def failed(self, test, error, status, subtest=""):
        first, newline, rest = summary(error[1]).partition("\n")
        outcome = dict(status=status, message=first + subtest + newline + rest, trace=quietly(self.result._exc_info_to_string)(error, test))
        if type(test).__module__ == "unittest.loader":
            outcome.update(import_error(str(error[1])))
        if self.current is None:
            # The fixture of a class or module has failed.
            self.report.emit("stops")
        self.record(test, **outcome)
