"""Writes the results of one start of a runner, a JSON line each. Nothing here may disturb the run."""

import os

# Bound now, since tests replace such functions.
from os import getpid, write
from time import perf_counter, time

HERE = os.path.dirname(os.path.abspath(__file__))


def quietly(function):
    def guarded(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except Exception:
            return None

    return guarded


def after(owner, name, observer):
    """Makes `owner.name` tell `observer` of each call."""
    original = getattr(owner, name)

    def observed(*args, **kwargs):
        value = original(*args, **kwargs)
        quietly(observer)(*args, **kwargs)
        return value

    setattr(owner, name, observed)


def milliseconds_since(start):
    return (perf_counter() - start) * 1000


def summary(error):
    name, text = type(error).__name__, str(error)
    return name + ": " + text if text else name


def load_error(name, error):
    """The record of an exception that kept tests from being loaded."""
    import traceback

    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
    if isinstance(error, SyntaxError) and error.filename:
        places.append((error.filename, error.lineno))
    own = [(os.path.realpath(file), line) for file, line in places if os.path.isfile(file) and "site-packages" not in file]
    file, line = own[-1] if own else (None, None)
    trace = "".join(traceback.format_exception(type(error), error, error.__traceback__))
    return dict(name=name, file=file, line=line, status="error", outside_tests=True, message=summary(error), trace=trace)


def without_our_variables():
    """The values that make the environment read as if nobody had asked for results."""
    path = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry != HERE]
    options = os.environ.get("PYTEST_ADDOPTS", "").replace(os.environ.get("REGRESS_PYTEST_OPTIONS", ""), "")
    return {"REGRESS_EVENTS": "", "PYTHONPATH": os.pathsep.join(path), "PYTEST_ADDOPTS": options}


def set_variables(values):
    for name, value in values.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


@quietly
def begin(runner):
    """A new report, or None inside another: a runner that a test starts is not counted."""
    folder = os.environ.get("REGRESS_EVENTS")
    return Report(folder, runner) if folder else None


class Report:
    # Set while a test file is being traced.
    measure = None

    def __init__(self, folder, runner):
        self.pid = getpid()
        self.name = "%s.%020d.%d.jsonl" % (runner, time() * 1e6, self.pid)
        self.descriptor = os.open(os.path.join(folder, self.name), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        hidden = without_our_variables()
        self.variables = {name: os.environ.get(name) for name in hidden if os.environ.get(name, "") != hidden[name]}
        set_variables({name: hidden[name] for name in self.variables})
        if self.measure:
            self.measure.count_calls()

    @quietly
    def emit(self, event, **fields):
        # A test may fork.
        if getpid() == self.pid:
            members = ",".join('"%s":%s' % (key, encode(value)) for key, value in dict(fields, event=event).items() if value is not None)
            write(self.descriptor, ("{%s}\n" % members).encode("utf-8", "replace"))

    @quietly
    def close(self, finished=True):
        if finished:
            self.emit("end")
        if self.measure and getpid() == self.pid:
            quietly(self.measure.save)(self.name)
        os.close(self.descriptor)
        set_variables(self.variables)


ESCAPES = {code: "\\u%04x" % code for code in [*range(32), ord('"'), ord("\\")]}


def encode(value):
    """JSON for a flat value. The project may shadow or replace the `json` module."""
    return '"%s"' % value.translate(ESCAPES) if isinstance(value, str) else str(value).lower()
