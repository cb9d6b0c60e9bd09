"""Loaded by every Python of a run, of any version: starts the hooks, then makes way for the module that it shadows."""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))


def start(function):
    with open(os.path.join(HERE, "regress_start.py"), "rb") as file:
        module = {"__name__": "regress_start", "HERE": HERE}
        exec(compile(file.read(), "<regress_start>", "exec"), module)
    module[function]()


def leave_path():
    # `$PYTHONPATH:src` has an empty entry where the variable is unset, and that means the current folder.
    was_empty = os.environ.get("REGRESS_PYTHONPATH_WAS_EMPTY") and os.pathsep in os.environ.get("PYTHONPATH", "")
    stand_in = [os.getcwd()] if was_empty else []
    sys.path[:] = [kept for entry in sys.path for kept in (stand_in if entry == HERE else [entry])]
    sys.path_importer_cache.pop(HERE, None)


def take_child_variables():
    """Undoes what `regress_children` did to the variables, and tells whether it had."""
    if not os.environ.pop("REGRESS_CHILD", None):
        return False
    others = [entry for entry in os.environ.pop("PYTHONPATH").split(os.pathsep) if entry != HERE]
    if others:
        os.environ["PYTHONPATH"] = os.pathsep.join(others)
    return True


leave_path()
try:
    if take_child_variables():
        start("measure_lines_if_asked")
    elif sys.version_info >= (3, 6) and (os.environ.get("REGRESS_EVENTS") or os.environ.get("REGRESS_XDIST_WORKER")):
        start("start")
except Exception:
    pass
if HERE not in map(os.path.abspath, sys.path):
    # Python 2 empties a module that nothing refers to.
    own = sys.modules.pop("sitecustomize")
    # If there is no other, `site` takes the ImportError as it would without this file.
    import sitecustomize  # noqa: F401
