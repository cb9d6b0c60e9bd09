"""Writes the results of one start of a runner, a JSON line each. Nothing here may disturb the run."""

import atexit
import os

# Bound now, since tests replace such functions.
from os import close, getpid, rename, unlink, write
from os.path import isfile, join, realpath
from time import perf_counter, time

hiding = load("regress_hiding")

FOLDER = join(os.path.dirname(HERE), "events")
# The hooks that measure and skip tests are there only for a run that needs them.
IS_SELECTIVE = isfile(join(HERE, "regress_uses.py"))
ESCAPES = {code: "\\u%04x" % code for code in [*range(32), ord('"'), ord("\\")]}

# Registered before the project's own exit handlers, and so run after them.
LAST = []
atexit.register(lambda: [action() for action in LAST])


def quietly(function):
    def guarded(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except Exception:
            return None

    return guarded


def encode(value):
    """JSON. The project may shadow or replace the `json` module."""
    if not isinstance(value, str):
        if isinstance(value, list):
            return "[%s]" % ",".join(["{%s}" % members(**fields)[1:] for fields in value])
        return str(value).lower()
    is_plain = value.isprintable() and '"' not in value and "\\" not in value
    return f'"{value if is_plain else value.translate(ESCAPES)}"'


def members(**fields):
    """Each begins with its comma, so they can be encoded ahead and joined."""
    return "".join([',"%s":%s' % (key, encode(value)) for key, value in fields.items() if value is not None])


def milliseconds_since(start):
    return (perf_counter() - start) * 1000


def summary(error):
    name, text = type(error).__name__, quietly(str)(error)
    return name + ": " + text if text else name


def grouped_errors(trace):
    """The lines that tell the members of the exception groups in a traceback, whose own messages only count them."""
    import re

    members = trace.partition("+-+---------------- 1 ----------------")[2]
    return "".join("\n" + line for line in re.findall(r"(?m)^ +\| (?!Traceback \()(\S.*)", members))


def add_failure(record, status, message, trace):
    """The first failure of a test is its outcome."""
    if record.get("status") in ("fail", "error"):
        record.setdefault("later_failures", []).append(dict(message=message, trace=trace))
    else:
        record.update(status=status, message=message, trace=trace)


def load_error(name, error):
    """The record of an exception that kept tests from being loaded."""
    import traceback

    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    own = [(realpath(file), line) for file, line in places if isfile(file) and "site-packages" not in file]
    file, line = own[-1] if own else (None, None)
    trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    return dict(name=name, file=file, line=line, status="error", outside_tests=True, message=summary(error), trace=trace)


@quietly
def begin(runner):
    """A new report, or None inside another: a runner that a test starts is not counted."""
    return Report(runner) if hiding.is_asked() else None


class Report:
    """Until it is closed, all signs of the hooks are hidden."""

    def __init__(self, runner):
        self.pid = getpid()
        self.name = "%s.%020d.%d.jsonl" % (runner, time() * 1e6, self.pid)
        self.descriptor = os.open(join(FOLDER, self.name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self.reveal = hiding.hide()

    def write(self, event, encoded):
        # A test may fork.
        if getpid() == self.pid:
            try:
                write(self.descriptor, f'{{"event":"{event}"{encoded}}}\n'.encode("utf-8", "replace"))
            except OSError:
                self.withdraw()

    def emit(self, event, **fields):
        self.write(event, members(**fields))

    def tally(self, **counts):
        """After a failure it waits for the exit handlers, since one that ends the process may have a fault to tell."""
        pid = self.pid
        if counts["failed"]:
            LAST.append(lambda: getpid() == pid and self.amend("tally", **counts))
        else:
            self.emit("tally", **counts)

    @quietly
    def amend(self, event, **fields):
        """Adds to the report once it is closed."""
        descriptor = os.open(join(FOLDER, self.name), os.O_WRONLY | os.O_APPEND)
        write(descriptor, f'{{"event":"{event}"{members(**fields)}}}\n'.encode("utf-8", "replace"))
        close(descriptor)

    def guard(self, function):
        """`function`, made to withdraw the report rather than raise."""

        def guarded(*args, **kwargs):
            try:
                return function(*args, **kwargs)
            except Exception:
                return self.withdraw()

        return guarded

    @quietly
    def withdraw(self):
        """Leaves the results unknown, where a report without its end would fail the run."""
        if getpid() == self.pid:
            unlink(join(FOLDER, self.name))

    def file_under(self, label):
        rename(join(FOLDER, self.name), join(FOLDER, label + self.name[self.name.index(".") :]))

    @quietly
    def close(self):
        if getpid() == self.pid:
            self.pid = None
            self.reveal()
            close(self.descriptor)
