"""Reports the results of `python -m doctest`."""

import os
import sys

from regress_events import after, begin, load_error, milliseconds_since, perf_counter, quietly, summary


def hook():
    main = sys.modules["__main__"]
    if getattr(main.__spec__, "name", None) == "doctest":
        import argparse

        # The module runs as a program: when it reads its arguments, its classes exist and no test has run.
        after(argparse.ArgumentParser, "parse_args", lambda *args, **kwargs: listen(main.DocTestRunner))


def listen(runner_class):
    import atexit

    report = begin("doctest")
    if report is None:
        return
    outcome = {}
    run = runner_class.run

    def failed(test, example, status, message):
        if not outcome:
            trace = 'File "%s", line %d' % (os.path.realpath(test.filename), (test.lineno or 0) + example.lineno + 1)
            outcome.update(status=status, message=">>> " + example.source + message, trace=trace)

    def differed(runner, out, test, example, got):
        failed(test, example, "fail", "Expected: %s\nGot: %s" % (example.want.strip(), got.strip()))

    @quietly
    def ended(test, result, start):
        if test.examples:
            executed = result.attempted - getattr(result, "skipped", 0)
            outcome.setdefault("status", "pass" if executed else "skip")
            line = None if test.lineno is None else test.lineno + 1
            place = dict(file=os.path.realpath(test.filename), line=line, placement="documentation")
            report.emit("test", name=test.name, ms=milliseconds_since(start), **place, **outcome)

    def run_and_report(runner, test, *args, **kwargs):
        outcome.clear()
        start = perf_counter()
        result = run(runner, test, *args, **kwargs)
        ended(test, result, start)
        return result

    @quietly
    def close():
        error = getattr(sys, "last_value", None)
        if error is not None:
            report.emit("test", **load_error("loading tests", error))
        report.close()

    runner_class.run = run_and_report
    after(runner_class, "report_failure", differed)
    after(runner_class, "report_unexpected_exception", lambda runner, out, test, example, error: failed(test, example, "error", summary(error[1])))
    atexit.register(close)
