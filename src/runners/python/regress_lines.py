"""Notes which of the wanted lines run. Only the functions that hold them are watched, and each line only until it has run."""

import os
import sys

# Bound now, since tests replace such functions.
from os import close, getpid, write
from os import open as open_descriptor
from os.path import abspath, basename, dirname, join, realpath
from sys import _getframe

ANSWERS = join(dirname(HERE), "lines")
FLAGS = os.O_WRONLY | os.O_CREAT | os.O_APPEND
# No tool has a claim to these slots of `sys.monitoring`.
FREE_TOOLS = (3, 4)

# Unlike `id`, it raises no audit event.
address = object.__hash__


def tell(text, name="python"):
    """At once, as a process may end without warning."""
    try:
        descriptor = open_descriptor(join(ANSWERS, "%s.%d" % (name, getpid())), FLAGS)
        write(descriptor, text.encode())
        close(descriptor)
    except OSError:
        pass


def ending(file):
    """What an installed copy has in common with its source."""
    return file.split(os.sep)[-2:]


class Lines:
    def __init__(self, wanted):
        self.files = {file: (index, set(lines)) for index, (file, lines) in enumerate(wanted) if file.endswith(".py")}
        self.names = set(map(basename, self.files))
        # By the address of a code object: itself, the index of its file, and its lines that have yet to run.
        self.watched = {}
        self.monitoring = getattr(sys, "monitoring", None)
        self.tool = next((tool for tool in FREE_TOOLS if self.monitoring and self.monitoring.get_tool(tool) is None), None)

    def start(self):
        if self.tool is not None:
            self.monitoring.use_tool_id(self.tool, "regress lines")
            self.monitoring.register_callback(self.tool, self.monitoring.events.LINE, self.monitored)
        elif sys.gettrace() is None:
            import threading

            threading.settrace(self.called)
            sys.settrace(self.called)
        else:
            return tell("lost\n")
        tell("began\n")
        executes, is_tracing = self.executes, self.tool is None

        def audited(event, arguments):
            try:
                if event == "exec":
                    executes(arguments[0])
                # There is only one trace function, and the project's own has the right of way.
                elif event == "sys.settrace" and is_tracing and _getframe(1).f_globals.get("__name__") != "threading":
                    tell("lost\n")
            except Exception:
                tell("lost\n")

        sys.addaudithook(audited)

    def executes(self, code):
        name = getattr(code, "co_filename", "")
        if basename(name) not in self.names:
            return
        found = self.files.get(abspath(name)) or self.files.get(realpath(name))
        if found:
            tell("loaded %d 0\n" % found[0])
            return self.watch(code, *found)
        for file, (index, _) in self.files.items():
            if ending(file) == ending(name) or basename(dirname(name)).endswith("-packages") and basename(file) == basename(name):
                tell("copy %d 0\n" % index)

    def watch(self, code, index, wanted):
        own = wanted.intersection(line for _, _, line in code.co_lines())
        if own and code.co_name != "<module>":
            tell("".join("code %d %d\n" % (index, line) for line in own))
            self.watched[address(code)] = (code, index, own)
            if self.tool is not None:
                self.monitoring.set_local_events(self.tool, code, self.monitoring.events.LINE)
        for inner in code.co_consts:
            if type(inner) is type(code):
                self.watch(inner, index, wanted)

    def reached(self, code, line):
        _, index, waiting = self.watched.get(address(code), (None, None, ()))
        if line in waiting:
            waiting.discard(line)
            tell("ran %d %d\n" % (index, line))

    def monitored(self, code, line):
        self.reached(code, line)
        return self.monitoring.DISABLE

    def called(self, frame, event, argument):
        found = self.watched.get(address(frame.f_code))
        return self.traced if found and found[2] else None

    def traced(self, frame, event, argument):
        if event == "line":
            self.reached(frame.f_code, frame.f_lineno)
        return self.traced


lines = None


def install():
    global lines
    if lines is None:
        with open(join(dirname(HERE), "lines.json"), "rb") as file:
            # It is our own file, of texts and numbers. The project may shadow the `json` module.
            lines = Lines(eval(file.read(), {}))
        if lines.files:
            lines.start()
            load("regress_children").install()
