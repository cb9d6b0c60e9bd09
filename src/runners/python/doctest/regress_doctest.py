"""Reports the results of `python -m doctest`. A test that imports `doctest` gets a module of its own, which has no hook."""

import sys
from os.path import realpath

events, hiding = load("regress_events"), load("regress_hiding")


def hook(unittest):
    import argparse

    # The module runs as a program: when it has read its arguments, its classes exist and no test has run.
    def parse_and_listen(parse, *args, **kwargs):
        patch.undo()
        arguments = parse(*args, **kwargs)
        report = events.begin("doctest")
        if report:
            report.guard(Listener)(sys.modules["__main__"], arguments, report)
        return arguments

    patch = hiding.Patch(argparse.ArgumentParser, "parse_args", parse_and_listen)


class Listener:
    """A docstring or a text file is one test, as pytest and unittest count them."""

    def __init__(self, doctest, arguments, report):
        import atexit

        self.report = report
        self.files_left = len(arguments.file)
        self.outcome = {}
        self.tally = dict(tests=0, failed=0)
        hiding.Patch(doctest, "testmod", self.run_file)
        hiding.Patch(doctest, "testfile", self.run_file)
        hiding.Patch(doctest.DocTestRunner, "run", self.run_test)
        hiding.Patch(doctest.DocTestRunner, "report_failure", self.differed)
        hiding.Patch(doctest.DocTestRunner, "report_unexpected_exception", self.raised)
        atexit.register(report.guard(self.close))

    def run_file(self, run, *args, **kwargs):
        result = run(*args, **kwargs)
        self.files_left -= 1
        if result[0] or not self.files_left:
            self.report.tally(**self.tally)
            self.report.emit("end")
        return result

    def run_test(self, run, runner, test, *args, **kwargs):
        self.outcome = {}
        start = events.perf_counter()
        result = run(runner, test, *args, **kwargs)
        self.report.guard(self.test_ended)(test, result, start)
        return result

    def differed(self, tell, runner, out, test, example, got):
        self.report.guard(self.failed)(test, example, "fail", "Expected: %s\nGot: %s" % (example.want.strip(), got.strip()))
        return tell(runner, out, test, example, got)

    def raised(self, tell, runner, out, test, example, error):
        self.report.guard(self.failed)(test, example, "error", events.summary(error[1]))
        return tell(runner, out, test, example, error)

    def failed(self, test, example, status, message):
        trace = 'File "%s", line %d' % (realpath(test.filename), (test.lineno or 0) + example.lineno + 1)
        events.add_failure(self.outcome, status, ">>> " + example.source + message, trace)

    def test_ended(self, test, result, start):
        if test.examples:
            self.tally["tests"] += 1
            self.tally["failed"] += result.failed > 0
            # After `REPORT_ONLY_FIRST_FAILURE`, doctest only counts them.
            if result.failed > 1 + len(self.outcome.get("later_failures", ())):
                self.report.emit("fault", what="doctest does not show all failed examples")
            executed = result.attempted - getattr(result, "skipped", 0)
            self.outcome.setdefault("status", "pass" if executed else "skip")
            line = None if test.lineno is None else test.lineno + 1
            place = dict(file=realpath(test.filename), line=line, placement="documentation")
            self.report.emit("test", name=test.name, ms=events.milliseconds_since(start), **place, **self.outcome)

    def close(self):
        error = getattr(sys, "last_value", None)
        if error is not None and self.files_left:
            self.report.emit("test", **events.load_error("loading tests", error))
            self.report.emit("end")
        self.report.close()
