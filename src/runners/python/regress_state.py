"""Finds the earlier tests whose traces a test meets in memory: in the values of a module, a class, a shared fixture or the process."""

import sys
from collections import deque
from itertools import count, filterfalse, islice
from posix import environ, getcwd

# Unlike `id`, it raises no audit event.
address = object.__hash__

ATOMS = {int, float, bool, str, bytes, type(None)}
NONE = (hash(None), type(None))
CONTAINERS = (dict, list, set, deque, bytearray)
# How far a value is looked into.
DEEPEST, MOST_ITEMS, MOST_OPENED = 3, 64, 12
# A name that more modules and classes have, as all models have `objects`, means only those that a test comes near.
MOST_NAMESAKES = 24
# Objects of these libraries hold state that cannot be compared.
STORES = ("sql", "db", "mongo", "redis", "peewee", "tortoise", "queue", "mock")
# In place of the name of such an object, or of a database.
UNSEEN = ""
# What tests replace in a FastAPI application. Any test may meet it, through a client.
OVERRIDES = "dependency_overrides"
# In place of a variable's name for the working folder, which any test may meet too.
FOLDER = b"os.getcwd()"
LIBRARIES_WITHOUT_STATE = ("_pytest", "typing_extensions", "hypothesis")

CodeOrModule = (type(sys), type(lambda: 0), type(len), classmethod, staticmethod, property)
Slot = type(type(lambda: 0).__globals__)


def space_of(value):
    """Reading an attribute in the usual way would wake a lazy object."""
    try:
        space = object.__getattribute__(value, "__dict__")
        return space if type(space) is dict else {}
    except Exception:
        return {}


def is_declaration(kind):
    """Whether values of this class are code, types or fields, and so hold no state."""
    return issubclass(kind, (type, Slot, *CodeOrModule)) or kind.__name__ == "_tuplegetter" or vars(kind).get("__module__") == "typing"


def is_bound_to(descriptor, place):
    """Whether one of this process's own sockets listens at `place`."""
    import _socket

    try:
        socket = _socket.socket(fileno=descriptor)
    except OSError:
        return False
    try:
        own = socket.getsockname()
        return own == place or (type(own) is tuple and own[1] == place[1])
    finally:
        socket.detach()


def only_fills(before, now):
    """Whether an object's attributes differ only where they were None, as they do once a memo is filled."""
    is_object = lambda look: type(look) is tuple and type(look[1]) is list
    return is_object(before) and is_object(now) and all(old in (new, NONE) for old, new in zip(before[1], now[1]))


class Value:
    """A place that outlives a test."""

    __slots__ = ("space", "name", "first", "last", "writer", "filler", "is_blind", "is_filled_by_imports")

    def __init__(self, space, name, look, is_blind):
        self.space, self.name, self.is_blind = space, name, is_blind
        self.first = self.last = look
        # The last test that changed it, and the last that only gave empty attributes a value.
        self.writer = self.filler = None
        self.is_filled_by_imports = False


class Watched:
    def __init__(self, is_own):
        self.is_own = is_own
        self.by_name, self.known, self.fixtures = {}, set(), {}
        # By the file of a value's holder, and by the holder's name.
        self.by_holder = {}
        # The values of modules, by the address and the name of their object.
        self.objects = {}
        # The namespaces of the project's modules and classes, each with its file and name.
        self.spaces, self.holders, self.sizes = [], [], []
        # By a function's number: the values whose names it holds, the common names among those, and the holders near it.
        self.named = {}
        self.own_classes = {}
        self.moves = count()
        self.process = Process()

    def is_own_class(self, kind):
        key = address(kind)
        if key not in self.own_classes:
            file = space_of(sys.modules.get(vars(kind).get("__module__"))).get("__file__")
            slots = [slot for base in kind.__mro__ for slot in vars(base).values() if type(slot) is Slot]
            self.own_classes[key] = (kind, slots) if isinstance(file, str) and self.is_own(file) else (kind, None)
        return self.own_classes[key][1] is not None

    def look(self, value, seen=None, depth=DEEPEST):
        """What tells one state of `value` from another. It holds on to no object, so none lives longer for it.

        Looks that are taken at one moment share `seen`, since many values lead to the same objects.
        """
        kind = type(value)
        if kind in ATOMS:
            return hash(value), kind
        if seen is None:
            seen = {}
        key = address(value), depth
        if key not in seen:
            seen[key] = self.look_into(value, seen, depth)
        return seen[key]

    def look_into(self, value, seen, depth):
        kind = type(value)
        if issubclass(kind, dict):
            size, items = dict.__len__(value), list(islice(dict.values(value), MOST_ITEMS))
        elif issubclass(kind, CONTAINERS):
            base = next(base for base in CONTAINERS if issubclass(kind, base))
            size, items = base.__len__(value), list(islice(base.__iter__(value), MOST_ITEMS))
        elif not issubclass(kind, type) and (self.is_own_class(kind) or kind.__name__ == "SimpleNamespace"):
            size, items = 0, list(space_of(value).values())
            for slot in self.own_classes[address(kind)][1] or ():
                try:
                    items.append(slot.__get__(value))
                except AttributeError:
                    pass
        elif hasattr(kind, "__next__") and not hasattr(kind, "fileno"):
            # An iterator moves on with each use.
            return next(self.moves)
        else:
            return address(value)
        if depth and size <= MOST_OPENED:
            return size, [self.look(item, seen, depth - 1) for item in items]
        if len(items) <= MOST_OPENED:
            # To clear a container by making a new one changes nothing.
            items = [type(item) if type(item) in CONTAINERS and not item else item for item in items]
        return size, hash(tuple(map(address, items)))

    def is_blind(self, value, is_among_tests):
        """Whether `value` is a library's object with state of its own, such as a client or a connection."""
        kind = type(value)
        module = str(vars(kind).get("__module__", kind.__name__))
        file = str(space_of(sys.modules.get(module)).get("__file__"))
        if self.is_own_class(kind) or module.startswith(LIBRARIES_WITHOUT_STATE):
            return False
        return any(word in module for word in STORES) or (is_among_tests and "-packages/" in file)

    def import_ended(self, space):
        module = space.get("__name__")
        self.add_space(space, module, (str(space.get("__file__")), str(module).rpartition(".")[2]))

    def add_space(self, space, module, holder):
        self.spaces.append(space)
        self.holders.append(holder)
        self.sizes.append(len(space))
        for name, value in list(space.items()):
            if issubclass(type(value), type) and vars(value).get("__module__") == module and type(space) is dict:
                self.add_space(vars(value), module, (holder[0], name))
        self.add_values(space, holder)

    def add_values(self, space, holder):
        """Returns those that are new. An object that one module imports from another stays one value."""
        added, seen = [], {}
        is_among_tests = "test" in holder[0].rpartition("/")[2] or "/test" in holder[0][-40:]
        for name, held in list(space.items()):
            key = address(space), name
            if key in self.known or type(name) is not str or name.startswith(("__", "@", "_abc_")) or is_declaration(type(held)):
                continue
            self.known.add(key)
            may_be_imported = type(space) is dict and type(held) not in ATOMS and type(held) is not tuple
            value = self.objects.get((address(held), name)) if may_be_imported else None
            if value is None or value.space.get(name) is not held:
                value = Value(space, name, self.look(held, seen), self.is_blind(held, is_among_tests))
                added.append(value)
                self.by_name.setdefault(name, []).append(value)
                if may_be_imported:
                    self.objects[address(held), name] = value
                if type(held).__name__ == "FastAPI":
                    own = space_of(held)
                    self.by_name.setdefault(OVERRIDES, []).append(Value(own, OVERRIDES, self.look(own.get(OVERRIDES)), False))
            elif is_among_tests:
                value.is_blind |= self.is_blind(held, True)
            for sign in holder:
                self.by_holder.setdefault(sign, []).append(value)
            self.named = {}
        return added

    def loading_ended(self):
        """A value that differs from what its own module left was filled by the import of others."""
        seen = {}
        for values in self.by_name.values():
            for value in values:
                look = self.look(value.space.get(value.name), seen)
                value.is_filled_by_imports = look != value.last and look == self.look(value.space.get(value.name))
                value.first = value.last = look
        self.grown(None)
        self.process = Process()

    def add_fixture(self, name, held):
        """`held` gives the value for as long as the fixture lasts. Returns what to call just before it ends."""
        space = FixtureSpace(held)
        value = self.fixtures[name] = Value(space, name, self.look(held()), self.is_blind(held(), True))

        def ends():
            space.ended_unchanged = not value.is_blind and self.look(held()) == value.last

        return ends

    def met_by(self, test, codes, fixtures=()):
        ran, named = list(test.ran), self.named
        for number in filterfalse(named.__contains__, ran):
            named[number] = self.named_by(codes[number])
        met, common, near = (set().union(*parts) for parts in zip(((), (), ()), *map(named.__getitem__, ran)))
        if common:
            met.update(value for sign in near for value in self.by_holder[sign] if value.name in common)
        return met.union(self.by_name.get(OVERRIDES, ()), (self.fixtures[name] for name in fixtures if name in self.fixtures))

    def named_by(self, code):
        namesakes = {name: self.by_name[name] for name in code.co_names if name in self.by_name}
        return (
            [value for values in namesakes.values() if len(values) <= MOST_NAMESAKES for value in values],
            [name for name, values in namesakes.items() if len(values) > MOST_NAMESAKES],
            [sign for sign in (code.co_filename, *code.co_names) if sign in self.by_holder],
        )

    def set_up_ended(self, test, codes):
        """Forgets the writers of what the test's fixtures have reset."""
        self.process.after_set_up = self.process.look()
        for value in self.met_by(test, codes):
            if (value.writer or value.filler) and not value.is_blind and self.look(value.space.get(value.name)) == value.first:
                value.writer, value.filler, value.last = None, None, value.first

    def grown(self, test):
        """Takes in the values that were added to a module or a class."""
        sizes = list(map(len, self.spaces))
        if sizes != self.sizes:
            for space, holder, now, before in zip(self.spaces, self.holders, sizes, self.sizes):
                for value in self.add_values(space, holder) if now != before else ():
                    value.first, value.writer = None, test
            self.sizes = sizes

    def link(self, test, codes, fixtures):
        """Ties `test` to the last one that changed each value that it met."""
        seen = {}
        for value in self.met_by(test, codes, fixtures):
            writer = value.writer
            if writer and not (value.is_blind and writer.file != test.file):
                test.after.add((writer, value.name))
            if (writer or value.filler) and not value.is_blind:
                test.found.add(value.name)
            test.needs_all_loaded |= value.is_filled_by_imports
            held = value.space.get(value.name)
            look = self.look(held, seen)
            if value.filler:
                test.after.add((value.filler, type(held).__name__))
            if look != value.last and self.is_own_class(type(held)) and only_fills(value.last, look):
                value.filler, value.last = test, look
            elif value.is_blind or look != value.last:
                value.writer, value.last = (test if value.is_blind or look != value.first else None), look
            if test in (value.writer, value.filler) and not getattr(value.space, "ended_unchanged", False):
                test.left.add(UNSEEN if value.is_blind else value.name)
        self.grown(test)
        self.process.link(test, codes)


class Process:
    """The variables and the working folder."""

    def __init__(self):
        self.first = self.last = self.after_set_up = self.look()
        # The last test that changed each, and by a function's number the texts in its code.
        self.writers, self.texts = {}, {}

    def look(self):
        try:
            return {**environ, FOLDER: getcwd()}
        except OSError:
            return dict(environ)

    def is_met_by(self, test, codes, key):
        for number in filterfalse(self.texts.__contains__, list(test.ran)):
            self.texts[number] = {text.encode(errors="replace") for text in codes[number].co_consts if type(text) is str}
        return key == FOLDER or any(key in self.texts.get(number, ()) for number in list(test.ran))

    def link(self, test, codes):
        now = self.look()
        for key, _ in () if now == self.last else now.items() ^ self.last.items():
            # A test that sets it has no need of the one that did so before.
            self.writers.pop(key, None)
            if now.get(key) != self.first.get(key):
                self.writers[key] = test
        for key, writer in self.writers.items():
            name = key.decode(errors="replace")
            if writer is not test and self.is_met_by(test, codes, key):
                test.after.add((writer, name))
                test.found.add(name)
            # Fixtures set it for whichever test comes first, or for each anew.
            elif writer is test and now.get(key) != self.after_set_up.get(key):
                test.left.add(name)
        self.last = self.after_set_up = now


class FixtureSpace:
    def __init__(self, held):
        self.get = lambda name: held()
