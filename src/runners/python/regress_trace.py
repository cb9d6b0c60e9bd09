"""Records what this process loads, reads, calls and starts while a test file is being traced."""

import os
import sys

# Bound now, since tests replace such functions.
from os import getcwd, write
from os.path import isabs, join

events = load("regress_events")
encode, quietly = events.encode, events.quietly

SCRATCH = os.path.dirname(HERE)
FOLDER = join(SCRATCH, "trace")
FOREIGN = (HERE, os.path.dirname(os.__file__) + os.sep, join(sys.prefix, "bin", ""), join(sys.prefix, "pyvenv.cfg"), "<")
PROGRAMS = {"subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty"}
# These start their processes without an audit event.
SILENT_STARTERS = ("multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver")
IS_FUNCTION = 0x1
# No tool has a claim to these slots of `sys.monitoring`.
FREE_TOOLS = (4, 3)


def is_own(file):
    return not file.startswith(FOREIGN) and "/site-packages/" not in file and "/dist-packages/" not in file


def stack(frame):
    while frame:
        yield frame
        frame = frame.f_back


def is_importing(frame, test_callers):
    for outer in stack(frame):
        module = str(outer.f_globals.get("__name__"))
        if module in test_callers:
            return False
        if outer.f_code.co_name == "<module>" and module != "__main__" and not outer.f_code.co_filename.startswith("<"):
            return True
    return False


def name_of(code):
    name = getattr(code, "co_qualname", code.co_name).rpartition("<locals>.")[2]
    return None if "<" in name else name


def source_of(file):
    folder, name = os.path.split(file)
    return join(os.path.dirname(folder), name.partition(".")[0] + ".py") if os.path.basename(folder) == "__pycache__" else file


class Measure:
    def __init__(self):
        self.loaded = set()
        self.called = set()
        self.starts_programs = False
        self.is_doubtful = False
        self.is_counting = False
        # A runner's hook may add to the modules that call tests, and name the variable that is set while one runs.
        self.test_callers = {"unittest.case", "doctest"}
        self.test_variable = None
        sys.addaudithook(self.audited)

    def audited(self, event, arguments):
        try:
            if event == "open":
                if arguments[2] & os.O_ACCMODE != os.O_WRONLY:
                    self.read(arguments[0])
            elif event in ("sqlite3.connect", "ctypes.dlopen"):
                self.read(arguments[0])
            elif event in PROGRAMS:
                # Plugins ask git and uname about the machine.
                is_testing = self.test_variable is not None and self.test_variable in os.environ
                self.starts_programs |= is_testing or any(is_own(frame.f_code.co_filename) for frame in stack(sys._getframe()))
        except Exception:
            self.is_doubtful = True

    def read(self, path):
        if path is not None and not isinstance(path, int):
            path = os.fsdecode(path)
            self.loaded.add(path if isabs(path) else join(getcwd(), path))

    def entered(self, frame):
        """Returns whether there is nothing more to learn about the frame's code."""
        code = frame.f_code
        if not (code.co_flags & IS_FUNCTION and is_own(code.co_filename)):
            return True
        call = (code.co_filename, name_of(code))
        if call not in self.called and not is_importing(frame, self.test_callers):
            self.called.add(call)
        return call in self.called

    def count_calls(self):
        if self.is_counting:
            return
        self.is_counting = True
        monitoring = getattr(sys, "monitoring", None)
        free = [tool for tool in FREE_TOOLS if monitoring and monitoring.get_tool(tool) is None]
        if free:
            monitoring.use_tool_id(free[0], "regress")
            started = lambda code, offset: monitoring.DISABLE if self.entered(sys._getframe(1)) else None
            monitoring.register_callback(free[0], monitoring.events.PY_START, started)
            monitoring.set_events(free[0], monitoring.events.PY_START)
        else:
            import threading

            profile = lambda frame, event, argument: event == "call" and self.entered(frame)
            threading.setprofile(profile)
            sys.setprofile(profile)

    def events(self):
        yield dict(event="begin")
        # Reading an attribute would wake a lazy module.
        spaces = [quietly(object.__getattribute__)(module, "__dict__") or {} for module in list(sys.modules.values())]
        modules = {space["__file__"] for space in spaces if isinstance(space.get("__file__"), str)}
        for file in filter(is_own, self.loaded | modules):
            yield dict(event="loaded", file=os.path.abspath(source_of(file)))
        for file, name in list(self.called):
            yield dict(event="called", file=os.path.abspath(file), name=name)
        if self.starts_programs or any(name in sys.modules for name in SILENT_STARTERS):
            yield dict(event="program")
        yield dict(event="doubt" if self.is_doubtful else "measured")

    def save(self, name):
        members = lambda event: ",".join('"%s":%s' % (key, encode(value)) for key, value in event.items() if value is not None)
        text = "".join("{%s}\n" % members(event) for event in self.events())
        descriptor = os.open(join(FOLDER, name), os.O_WRONLY | os.O_CREAT)
        write(descriptor, text.encode("utf-8", "replace"))
        os.close(descriptor)


def install():
    events.Report.measure = Measure()
