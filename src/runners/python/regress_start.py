"""Loads a runner's hook when, and only if, that runner is imported. Whoever runs this file sets `HERE` to its folder."""

import os
import sys

# The module whose import calls for a hook, and that hook. It is filled in from the runners' profiles.
HOOKS = {}

loaded = {}


def load(name):
    """One of our modules, which get this function too. They have no file and no place in `sys.modules`, so tests and coverage tools pass them by."""
    if name not in loaded:
        module = type(sys)(name)
        vars(module).update(HERE=HERE, load=load)
        with open(os.path.join(HERE, name + ".py"), "rb") as file:
            exec(compile(file.read(), "<%s>" % name, "exec"), vars(module))
        loaded[name] = module
    return loaded[name]


class AfterImport:
    """An import finder that calls a hook once its module has run."""

    def __init__(self):
        self.awaited = set(HOOKS)

    def watch(self):
        sys.meta_path.insert(0, self)
        for name in sorted(self.awaited.intersection(sys.modules)):
            self.imported(name)

    def pause(self):
        if self in sys.meta_path:
            sys.meta_path.remove(self)

    def imported(self, name):
        self.awaited.discard(name)
        is_doctest = name == "unittest" and getattr(getattr(sys.modules.get("__main__"), "__spec__", None), "name", None) == "doctest"
        try:
            load("regress_hiding").finder = self
            load("regress_doctest" if is_doctest else HOOKS[name]).hook(sys.modules[name])
        except Exception:
            pass

    def find_spec(self, name, path=None, target=None):
        if name not in self.awaited:
            return None
        try:
            later = sys.meta_path[sys.meta_path.index(self) + 1 :]
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))))
            loader, execute = spec.loader, spec.loader.exec_module

            def exec_module(module):
                is_awaited = module.__name__ == name
                if is_awaited:
                    vars(loader).pop("exec_module", None)
                execute(module)
                if is_awaited and name in self.awaited:
                    self.imported(name)

            loader.exec_module = exec_module
            return spec
        except Exception:
            return None


def measure_if_asked():
    if sys.version_info >= (3, 8) and os.path.isdir(os.path.join(os.path.dirname(HERE), "uses")):
        load("regress_uses").install()
    measure_lines_if_asked()


def measure_lines_if_asked():
    if sys.version_info >= (3, 10) and os.path.isdir(os.path.join(os.path.dirname(HERE), "lines")):
        load("regress_lines").install()


def start():
    # First, so that no results are reported from a base run that imports today's code.
    if os.environ.get("REGRESS_CHECKOUT"):
        load("regress_checkout").install(os.environ["REGRESS_CHECKOUT"])
    measure_if_asked()
    AfterImport().watch()
