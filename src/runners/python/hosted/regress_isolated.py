"""Runs the script that it is given, with the hooks, in a Python that ignores PYTHONPATH."""

import os
import runpy
import sys

HERE = os.path.dirname(os.path.abspath(__file__))

del sys.argv[0]
sys.path[:] = [os.path.dirname(os.path.realpath(sys.argv[0])) if entry == os.path.realpath(HERE) else entry for entry in sys.path]
runpy.run_path(os.path.join(HERE, "regress_start.py"), {"HERE": HERE})["start"]()
runpy.run_path(sys.argv[0], run_name="__main__")
