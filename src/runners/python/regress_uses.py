"""Measures what each test of this process uses: functions, files, folders and other programs. A runner's hook says where tests begin."""

import _posixsubprocess
import os
import sys

# Bound now, since tests replace such functions.
from _thread import get_ident
from os import close, fsdecode, getcwd, getpid, write
from os import open as open_descriptor
from os.path import join, normpath
from sys import _current_frames, _getframe

events, state = load("regress_events"), load("regress_state")
encode = events.encode

FOLDER = join(os.path.dirname(HERE), "uses")
LIBRARY = os.path.dirname(os.__file__) + os.sep
FOREIGN = (os.path.dirname(HERE), LIBRARY, join(sys.prefix, "bin", ""), "<")
PROGRAMS = ("subprocess.Popen", "os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.fork", "os.forkpty")
# The files that these look at are modules to load, tests to collect, or their own caches.
LOADERS = ("importlib._boot", "_frozen_importlib", "zipimport", "_pytest", "pluggy", "unittest.loader", "django.test.runner", "xdist", "<nobody>")
KEEPING_OWN_FILES = ("coverage", "_pytest.cacheprovider")
# What these start only tells about the machine.
ASKING_THE_MACHINE = ("platform", "ctypes.util", "uuid")
# These read code only to show where something happened.
SHOWING_CODE = ("traceback", "warnings", "fastapi.routing")
# These import a module for the one name in it that a test replaces.
PATCHING = ("unittest.mock", "mock.mock", "_pytest.monkeypatch")
# These list a folder only for the packages that are installed in it, which a record knows by this name.
FINDING_PACKAGES, PACKAGES = ("importlib.metadata", "importlib_metadata"), "*-info"
IS_FUNCTION, IS_RESUMABLE = 0x1, 0x20 | 0x80 | 0x200
GENERATOR = "<genexpr>"
# Python works out a function's type parameters and annotations in these, which stand on its line but do not call it.
SIGNATURES = ("<generic parameters of", "__annotate__")
# No tool has a claim to these slots of `sys.monitoring`.
FREE_TOOLS = (4, 3)
# Turning a function's event off and on again costs about as much as hearing it this often.
HOT = 40

OUR_SPACE = globals()

# Unlike `id`, it raises no audit event.
address = object.__hash__


class Answers(dict):
    def __missing__(self, question):
        answer = self[question] = self.ask(question)
        return answer


def remembered(function):
    """`functools` would be one more module that the project cannot shadow."""
    answers = Answers()
    answers.ask = function
    return answers.__getitem__


@remembered
def is_own(file):
    return not file.startswith(FOREIGN) and "/site-packages/" not in file and "/dist-packages/" not in file


normal = remembered(normpath)


def stack(frame):
    while frame:
        yield frame
        frame = frame.f_back


def other_threads():
    """The innermost frame of each."""
    frames = _current_frames()
    del frames[get_ident()]
    return frames.values()


def own_stack(frame):
    """Without the frames of libraries' modules, and ours. Each look at a frame's code raises an audit event, which is slow."""
    while frame:
        space = frame.f_globals
        file = space.get("__file__")
        if is_own(file) if type(file) is str else space is not OUR_SPACE:
            yield frame
        frame = frame.f_back


@remembered
def is_mere_helper(module_and_file):
    module, file = module_and_file
    return not module.startswith(LOADERS + ASKING_THE_MACHINE) and file.startswith((LIBRARY, "<")) and "-packages/" not in file


def caller():
    """The name of the nearest module on the stack that is no mere helper, or None for one of the project's."""
    frame = _getframe(2)
    while frame:
        space = frame.f_globals
        if space is not OUR_SPACE:
            file, module = space.get("__file__"), str(space.get("__name__"))
            if type(file) is not str:
                file = frame.f_code.co_filename
            if is_own(file):
                return None
            if not is_mere_helper((module, file)):
                return module
        frame = frame.f_back
    return "<nobody>"


def is_on_behalf_of(modules):
    """Whether one of these lies between here and the project's code."""
    for frame in stack(_getframe(1)):
        if frame.f_globals.get("__name__") in modules:
            return True
        if is_own(frame.f_code.co_filename):
            break
    return False


class Scope:
    """One test, the loading of one file, one shared fixture, or all else."""

    def __init__(self, kind, file=None, name=None):
        self.kind, self.file, self.name = kind, file, name
        self.ran, self.loaded, self.read, self.listed, self.probed = set(), set(), set(), set(), set()
        self.is_opaque = self.needs_all_loaded = False
        # The scopes whose uses are its own too, and the earlier tests whose state it met, each with that state's name.
        self.including, self.after = set(), set()
        # The names of the values that it found changed, and of those that it left so.
        self.found, self.left = set(), set()

    def line(self, numbers):
        fields = events.members(kind=self.kind, file=self.file, name=self.name, is_opaque=self.is_opaque, needs_all_loaded=self.needs_all_loaded)
        fields += "".join(',"%s":%s' % (key, texts(getattr(self, key))) for key in ("loaded", "read", "listed", "probed", "found", "left") if getattr(self, key))
        after = ",".join("[%d,%s]" % (numbers[scope], encode(name)) for scope, name in self.after)
        return '{"event":"scope"%s,"ran":%s,"including":%s,"after":[%s]}' % (fields, list(self.ran), [numbers[it] for it in self.including], after)


def texts(items):
    return "[%s]" % ",".join(map(encode, list(items)))


class Observed:
    """Stands in for a function of `os` that raises no audit event. As an attribute of a class it stays unbound, like the function."""

    def __init__(self, function, observe):
        self.__wrapped__, self.observe = function, observe
        self.__name__, self.__doc__ = function.__name__, function.__doc__
        for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if function in able:
                able.add(self)

    def __call__(self, *args, **kwargs):
        if args and kwargs.get("dir_fd") is None:
            self.observe(args[0])
        return self.__wrapped__(*args, **kwargs)


class Measure:
    def __init__(self):
        self.pid = getpid()
        self.shared = self.current = Scope("shared")
        self.scopes, self.loads = [self.shared], {}
        self.state = state.Watched(is_own)
        # Each function's code, its number by its address, and how often it has started in this scope.
        self.codes, self.numbers, self.counts = [], {}, {}
        self.hot, self.calls = [], set()
        # The modules that a library has imported, and what each function has touched, directly or not.
        self.inspected, self.touches = set(), set()
        self.may_be_importing = False
        self.writers, self.ports = {}, set()
        self.observers = {
            "exec": self.executes,
            "open": self.opens,
            "os.listdir": self.lists,
            "os.scandir": self.lists,
            "os.rename": lambda source, target, *_: self.writes(target),
            "ctypes.dlopen": self.reads,
            "sqlite3.connect": self.connects_to_file,
            "socket.connect": self.connects,
            "socket.bind": lambda socket, _: self.ports.add(socket.fileno()),
            **dict.fromkeys(PROGRAMS, self.starts_program),
        }
        self.count_calls()
        sys.addaudithook(self.audit_hook())
        for name in ("stat", "lstat", "access"):
            setattr(os, name, Observed(getattr(os, name), events.quietly(self.probes)))
        # `multiprocessing` starts its processes without an audit event.
        _posixsubprocess.fork_exec = Observed(_posixsubprocess.fork_exec, events.quietly(self.starts_program))
        # What was loaded before now cannot be seen into.
        self.shared.read.update(filter(is_own, module_files()))

    def audit_hook(self):
        observers = self.observers

        def audited(event, arguments):
            if event in observers:
                try:
                    observers[event](*arguments)
                except Exception:
                    self.current.is_opaque = True

        return audited

    # Functions

    def count_calls(self):
        counts, hot, entered, numbers = self.counts, self.hot, self.entered, self.numbers
        monitoring = self.monitoring = getattr(sys, "monitoring", None)
        self.tool = next((tool for tool in FREE_TOOLS if monitoring and monitoring.get_tool(tool) is None), None)

        def started(code, offset):
            key = address(code)
            count = counts[key] = counts.get(key, 0) + 1
            if count == 1:
                entered(key, _getframe(1))
            elif count > HOT:
                hot.append(code)
                return monitoring.DISABLE

        def profile(frame, event, argument):
            if event == "call":
                key = address(frame.f_code)
                if key not in counts and key in numbers:
                    counts[key] = 1
                    entered(key, frame)
            elif self.may_be_importing and event == "return" and frame.f_code.co_name == "<module>" and is_own(frame.f_code.co_filename):
                import_ended(frame.f_globals)

        @events.quietly
        def import_ended(space):
            # To watch a module keeps its values alive, and a test may expect one that it made to go.
            source = getattr(space.get("__loader__"), "archive", None) or space.get("__file__")
            if source not in self.writers:
                self.state.import_ended(space)

        if self.tool is None:
            import threading

            self.profile = profile
            threading.setprofile(profile)
            sys.setprofile(profile)
        else:
            monitoring.use_tool_id(self.tool, "regress")
            monitoring.register_callback(self.tool, monitoring.events.PY_START, started)
            monitoring.register_callback(self.tool, monitoring.events.PY_RESUME, started)
            monitoring.register_callback(self.tool, monitoring.events.PY_RETURN, lambda *_: import_ended(_getframe(1).f_globals))

    def arm(self, code):
        if self.tool is not None:
            kinds = self.monitoring.events
            self.monitoring.set_local_events(self.tool, code, kinds.PY_START | (kinds.PY_RESUME if code.co_flags & IS_RESUMABLE else 0))

    def hear_all_again(self):
        self.counts.clear()
        while self.hot:
            code = self.hot.pop()
            self.monitoring.set_local_events(self.tool, code, 0)
            self.arm(code)

    def executes(self, code):
        file = getattr(code, "co_filename", None) or "<"
        if is_own(file) and code.co_name == "<module>":
            self.note_import(self.absolute(file))
            self.may_be_importing = True
            if self.tool is not None:
                self.monitoring.set_local_events(self.tool, code, self.monitoring.events.PY_RETURN)
            self.hear_all_again()
            self.add_functions(code)

    def note_import(self, file):
        self.current.loaded.add(file)
        frames = (frame for frame in stack(_getframe()) if not frame.f_code.co_filename.startswith(("<frozen importlib", "<regress_")))
        importer = next(frames, None)
        while importer and importer.f_code.co_name == "exec_module":
            importer = next(frames, None)
        if importer is None or importer.f_globals.get("__name__") == "runpy":
            # Its `__main__` block runs too.
            self.current.read.add(file)
        elif not is_own(importer.f_code.co_filename) and not is_on_behalf_of(PATCHING):
            # Whoever imports a module by its name, as a framework does with settings, may look at all that is in it.
            self.inspected.add(file)

    def add_functions(self, code):
        if code.co_flags & IS_FUNCTION and not code.co_name.startswith(SIGNATURES) and address(code) not in self.numbers:
            self.numbers[address(code)] = len(self.codes)
            self.codes.append(code)
            self.arm(code)
        for inner in code.co_consts:
            if type(inner) is type(code):
                self.add_functions(inner)

    def entered(self, key, frame):
        try:
            number = self.numbers[key]
            scope = self.scope_now()
            scope.ran.add(number)
            if self.current.kind in ("test", "fixture"):
                self.current.ran.add(number)
            # A generator expression counts as its function, so whoever consumes one would seem to call all that this does.
            if self.codes[number].co_name == GENERATOR:
                return
            for _ in range(5):
                frame = frame.f_back
                if frame is None:
                    return
                outer = self.numbers.get(address(frame.f_code))
                if outer is not None:
                    self.calls.add((outer, number))
                    if self.codes[outer].co_name != GENERATOR:
                        return
        except Exception:
            self.current.is_opaque = True

    # Scopes

    def scope_now(self):
        """What a module does while it is imported outlives the test that happens to import it."""
        if self.may_be_importing:
            for frame in own_stack(_getframe(1)):
                code = frame.f_code
                if code.co_name == "<module>" and is_own(code.co_filename) and frame.f_globals.get("__name__") != "__main__":
                    return self.load_of(self.absolute(code.co_filename))
            self.may_be_importing = False
        return self.current

    def load_of(self, file):
        if file not in self.loads:
            self.loads[file] = self.new_scope("load", file)
        return self.loads[file]

    def new_scope(self, *identity):
        self.scopes.append(Scope(*identity))
        return self.scopes[-1]

    def enter(self, scope):
        """Returns the scope that was current."""
        if self.tool is None and sys.getprofile() is not self.profile:
            self.current.is_opaque = True
            sys.setprofile(sys.getprofile() or self.profile)
        earlier, self.current = self.current, scope
        self.hear_all_again()
        return earlier

    def begin_test(self, file, name):
        self.enter(self.new_scope("test", file, name))

    def set_up_ended(self):
        self.state.set_up_ended(self.current, self.codes)

    def note_shared(self, value):
        """A folder that tests share holds state too."""
        if hasattr(type(value), "__fspath__") and self.writers.get(os.fspath(value)) is self.current:
            self.current.left.add(state.UNSEEN)

    def end_test(self, following, fixtures=()):
        test = self.enter(following)
        # The loop of a worker thread starts once, and serves every test.
        for frame in other_threads():
            running = (self.numbers.get(address(it.f_code)) for it in own_stack(frame))
            test.ran.update(number for number in running if number is not None)
        self.state.link(test, self.codes, fixtures)

    # Files and programs

    def absolute(self, path):
        path = fsdecode(path)
        return normal(path if path.startswith("/") else join(getcwd(), path))

    def note(self, kind, path):
        if path is None or isinstance(path, int):
            return
        path = self.absolute(path)
        if kind == "probed" and not self.may_be_importing and path in self.current.probed:
            return self.follow_writer(path)
        if path.startswith(FOREIGN) and "-packages/" not in path or "/__pycache__/" in path:
            return
        module = caller()
        if module and module.startswith(KEEPING_OWN_FILES):
            return
        # Outside tests, a library reads code only to report on it.
        if module and (kind != "read" or path.endswith(".py")) and (module.startswith(LOADERS) or (kind == "read" and self.current is self.shared)):
            return
        if module and path.endswith(".py") and is_on_behalf_of(SHOWING_CODE):
            return
        self.follow_writer(path)
        # A library may keep what it has read for later tests, as it does templates.
        scope = self.shared if module and kind != "probed" and path not in self.writers else self.scope_now()
        if path not in getattr(scope, kind):
            getattr(scope, kind).add(path)
            self.note_touch(kind, path)

    def note_touch(self, kind, path):
        numbers = (self.numbers.get(address(frame.f_code)) for frame in own_stack(_getframe(2)))
        self.touches.update((number, kind, path) for number in numbers if number is not None)

    def follow_writer(self, path):
        writer, test = self.writers.get(path), self.current
        if writer is not None and writer is not test and writer.kind == test.kind == "test":
            test.after.add((writer, ""))

    def opens(self, path, mode, flags):
        if flags & os.O_ACCMODE != os.O_WRONLY and not flags & os.O_TRUNC:
            self.reads(path)
        if flags & os.O_ACCMODE != os.O_RDONLY and not isinstance(path, int):
            self.writes(path)

    def reads(self, path):
        self.note("read", path)

    def writes(self, path):
        path = self.absolute(path)
        if "/__pycache__/" not in path and not path.startswith("/dev/"):
            self.writers[path] = self.writers[os.path.dirname(path)] = self.current

    def lists(self, path):
        if not isinstance(path, int):
            path = fsdecode(path or ".")
            self.note("listed", join(path, PACKAGES) if is_on_behalf_of(FINDING_PACKAGES) else path)

    def probes(self, path):
        self.note("probed", path)

    def connects_to_file(self, path):
        path = fsdecode(path).replace("file:", "", 1).partition("?")[0]
        if path and ":memory:" not in path:
            # Nearly every test would follow another, so a database ties together only the tests of one file.
            writer = self.writers.get(self.absolute(path))
            if writer is not None and writer.file != self.current.file:
                del self.writers[self.absolute(path)]
            self.reads(path)
            self.writers[self.absolute(path)] = self.current
            self.current.left.add(state.UNSEEN)

    def connects(self, socket, place):
        # A server in another process may run the project's code too.
        if not self.ports or not any(state.is_bound_to(descriptor, place) for descriptor in self.ports):
            self.starts_program()

    def starts_program(self, *_):
        module = caller()
        is_in_project = self.current is not self.shared or any(is_own(frame.f_code.co_filename) for frame in stack(_getframe()))
        if is_in_project and not (module and module.startswith(ASKING_THE_MACHINE + ("execnet",))):
            self.scope_now().is_opaque = True
            self.note_touch("anything", "")

    # The record

    def lines(self, test_files):
        for code in self.codes:
            yield '{"event":"function","file":%s,"line":%d}' % (encode(self.absolute(code.co_filename)), code.co_firstlineno)
        files = set(module_files())
        # No event tells of a compiled module.
        self.shared.read.update(file for file in files if not file.endswith(".py") and not file.startswith(LIBRARY))
        self.shared.listed.update(entry for entry in sys.path if str(entry).endswith("-packages"))
        # A search for packages is cached, often before the first test.
        folders = (self.absolute(entry) for entry in sys.path if isinstance(entry, str))
        self.shared.listed.update(filter(is_own, (join(folder, PACKAGES) for folder in folders)))
        numbers = {scope: number for number, scope in enumerate(self.scopes)}
        for scope in self.scopes:
            yield scope.line(numbers)
        for number, kind, path in list(self.touches):
            yield '{"event":"touch","function":%d,"kind":"%s","path":%s}' % (number, kind, encode(path))
        dependencies = [file for file in files if "-packages/" in file] + [os.path.realpath(sys.executable)]
        yield '{"event":"process","shares_state":true,"test_files":%s,"inspected":%s,"dependencies":%s,"modules":%s,"written":%s,"calls":%s}' % (
            texts(test_files),
            texts(self.inspected),
            texts(dependencies),
            texts({name.partition(".")[0] for name in list(sys.modules) if isinstance(name, str)}),
            texts(self.writers),
            [list(call) for call in self.calls],
        )

    def save(self, test_files):
        # A test may fork.
        if getpid() == self.pid:
            self.enter(self.shared)
            text = "\n".join(self.lines(test_files)).encode("utf-8", "replace")
            self.observers.clear()
            descriptor = open_descriptor(join(FOLDER, "python.%d.jsonl" % self.pid), os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            write(descriptor, text)
            close(descriptor)


def module_files():
    for module in list(sys.modules.values()):
        file = state.space_of(module).get("__file__")
        if isinstance(file, str):
            yield file


class Skipping:
    def __init__(self, unloaded, tests, **_):
        self.unloaded, self.tests = set(unloaded), {file: set(names) for file, names in tests.items()}

    def holds(self, file, test):
        return file in self.unloaded or test in self.tests.get(file, ())


def skipping():
    """The tests that need not run, if this run is of a part of the suite."""
    try:
        with open(join(os.path.dirname(HERE), "skipped.json"), "rb") as file:
            # It is our own file, of texts, lists and truth values. The project may shadow the `json` module.
            return Skipping(**eval(file.read(), {"true": True, "false": False}))
    except OSError:
        return None


measure = None


def install():
    global measure
    measure = measure or Measure()
