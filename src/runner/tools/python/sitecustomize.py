"""Loaded by every Python of a run: hooks a test runner when, and only if, one is imported."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


class AfterImport(object):
    """An import finder that calls `hooks[name](module)` once that module has run."""

    def __init__(self, hooks):
        self.hooks = hooks

    def find_spec(self, name, path=None, target=None):
        hook = self.hooks.pop(name, None)
        if hook is None:
            return None
        try:
            import importlib.util

            spec = importlib.util.find_spec(name)
            execute = spec.loader.exec_module

            def exec_module(module):
                execute(module)
                if module.__name__ == name:
                    self.hooks.pop(name, None)
                    hook(module)

            spec.loader.exec_module = exec_module
            return spec
        except Exception:
            return None
        finally:
            # A spec may be asked for without being loaded.
            self.hooks[name] = hook


def install():
    # First, so that no results are reported from a base run that imports today's code.
    if os.environ.get("REGRESS_CHECKOUT"):
        import regress_checkout

        regress_checkout.install(os.environ["REGRESS_CHECKOUT"])

    import regress_doctest
    import regress_events
    import regress_pytest
    import regress_trace
    import regress_unittest

    is_traced = regress_trace.is_wanted()
    if is_traced:
        regress_trace.install()

    def after_pytest(config_module):
        regress_pytest.hook(config_module)
        if is_traced:
            regress_trace.keep_pytest_here(config_module)

    @regress_events.quietly
    def after_unittest(unittest):
        regress_unittest.hook(unittest)
        regress_doctest.hook()

    sys.meta_path.insert(0, AfterImport({"_pytest.config": after_pytest, "unittest": after_unittest}))


def leave_path():
    # `$PYTHONPATH:src` has an empty entry where the variable is unset, and that means the current folder.
    was_empty = os.environ.get("REGRESS_PYTHONPATH_WAS_EMPTY") and os.pathsep in os.environ.get("PYTHONPATH", "")
    stand_in = [os.getcwd()] if was_empty else []
    sys.path[:] = [kept for entry in sys.path for kept in (stand_in if entry == HERE else [entry])]


def load_the_shadowed_module():
    own = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", own)


try:
    if sys.version_info >= (3, 6) and os.environ.get("REGRESS_EVENTS"):
        install()
except Exception:
    pass
leave_path()
if HERE not in map(os.path.abspath, sys.path):
    load_the_shadowed_module()
