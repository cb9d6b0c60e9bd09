"""Reports pytest's results. Under xdist only the controller does: it hears of every test."""

import os

from regress_events import begin, load_error, quietly


@quietly
def hook(config_module):
    prepare = config_module._prepareconfig

    def prepare_and_listen(*args, **kwargs):
        report = begin("pytest")
        if report is None:
            return prepare(*args, **kwargs)
        try:
            config = prepare(*args, **kwargs)
        except BaseException as error:
            report_broken_conftest(report, error)
            report.close()
            raise
        listen(config, report)
        return config

    config_module._prepareconfig = prepare_and_listen


def pytest_configure(config):
    """The way in as an ordinary plugin, for a run whose PYTHONPATH was replaced."""
    report = begin("pytest")
    if report:
        listen(config, report)


@quietly
def report_broken_conftest(report, error):
    if type(error).__name__ == "ConftestImportFailure":
        report.emit("test", **load_error(os.path.relpath(str(error.path)), error.__cause__ or error.__context__))


@quietly
def listen(config, report):
    listener = Listener(config, report)
    config.pluginmanager.register(listener)
    config.add_cleanup(lambda: report.close(listener.finished))


def message_of(result):
    if hasattr(result, "wasxfail"):
        return result.wasxfail or "expected to fail"
    if isinstance(result.longrepr, tuple):
        reason = result.longrepr[2].replace("Skipped: ", "", 1)
        return "" if reason in ("Skipped", "unconditional skip") else reason
    text = result.longreprtext
    crash = getattr(result.longrepr, "reprcrash", None)
    marked = [line[1:].strip() for line in text.splitlines() if line.startswith("E  ")]
    example = text.find("\nExpected")
    return getattr(crash, "message", None) or (marked and marked[-1]) or text[example + 1 :]


def line_of_load_error(text, file):
    import re

    found = re.findall(re.escape(os.path.basename(file)) + r'(?::|", line )(\d+)', text)
    return int(found[-1]) if found else None


class Listener:
    def __init__(self, config, report):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        self.option = config.option
        self.report = report
        self.files = {}
        self.running = {}
        self.finished = False
        self.was_cut_short = False

    # pluggy passes arguments by their names, so each hook spells them out.
    def pytest_itemcollected(self, item):
        quietly(self.collected)(item)

    def pytest_collectreport(self, report):
        quietly(self.collection_ended)(report)

    def pytest_runtest_logreport(self, report):
        quietly(self.phase_ended)(report)

    def pytest_keyboard_interrupt(self, excinfo):
        # Errors in collection end a session this way too, and `pytest.exit()` does.
        self.was_cut_short = excinfo.typename != "Interrupted"

    def pytest_internalerror(self):
        self.was_cut_short = True

    def pytest_sessionfinish(self, session, exitstatus):
        self.finished = not (self.was_cut_short or getattr(session, "shouldfail", False))
        quietly(self.session_ended)(session, int(exitstatus))

    def session_ended(self, session, status):
        option = vars(self.option).get
        # Under xdist the session is not told that the limit was reached.
        if session.shouldfail or session.shouldstop or 0 < (option("maxfail") or 0) <= session.testsfailed:
            self.report.emit("stops")
        elif status not in (0, 1, 5):
            self.report.emit("fault", what="pytest ended with status %d" % status)
        if session.testsfailed and option("no_cov_on_fail") and option("cov_fail_under"):
            self.report.emit("fault", what="a coverage threshold went unchecked")

    def collected(self, item):
        self.files[item.nodeid] = os.path.realpath(str(getattr(item, "path", None) or item.fspath))

    def file_of(self, nodeid):
        return self.files.get(nodeid) or os.path.realpath(os.path.join(self.root, nodeid.split("::")[0]))

    def collection_ended(self, result):
        if result.passed:
            return
        test = dict(name=result.nodeid, file=self.file_of(result.nodeid), status="skip", message=message_of(result))
        if result.failed:
            trace = result.longreprtext
            test.update(status="error", outside_tests=True, trace=trace, line=line_of_load_error(trace, test["file"]))
        self.report.emit("test", **test)

    def phase_ended(self, result):
        if result.outcome == "rerun":
            self.running[result.nodeid] = dict(self.new_test(result), status="rerun")
            return
        test = self.running.get(result.nodeid)
        if test is None or result.when == "setup":
            test = self.running[result.nodeid] = self.new_test(result)
        test["ms"] += result.duration * 1000
        is_subtest = hasattr(result, "context")
        if result.failed and test["status"] in ("pass", "skip"):
            status = "error" if result.when in ("setup", "teardown") else "fail"
            test.update(status=status, message=message_of(result), trace=result.longreprtext)
        elif result.skipped and test["status"] == "pass" and not is_subtest:
            test.update(status="skip", message=message_of(result))
        # The report of a crashed xdist worker belongs to no phase.
        if result.when not in ("setup", "call") and self.running.pop(result.nodeid)["status"] != "rerun":
            self.report.emit("test", **test)

    def new_test(self, result):
        file = self.file_of(result.nodeid)
        declared_in, line, title = result.location
        is_own = line is not None and os.path.basename(declared_in) == os.path.basename(file)
        placement = "documentation" if title.startswith("[doctest]") else None
        return dict(name=result.nodeid, file=file, line=line + 1 if is_own and line >= 0 else None, placement=placement, status="pass", ms=0)
