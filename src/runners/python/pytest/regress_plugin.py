"""The way into pytest as an installed plugin, for a run whose PYTHONPATH was replaced. It takes itself out again at once."""

import os
import sys

import pytest

HERE = os.path.dirname(os.path.abspath(__file__))


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    try:
        manager, own = early_config.pluginmanager, sys.modules.pop(__name__)
        manager._name2plugin.pop(manager.get_name(own))
        manager._plugin_distinfo[:] = [entry for entry in manager._plugin_distinfo if entry[0] is not own]
        sys.path[:] = [entry for entry in sys.path if entry != HERE]
        with open(os.path.join(HERE, "regress_start.py"), "rb") as file:
            module = {"__name__": "regress_start", "HERE": HERE}
            exec(compile(file.read(), "<regress_start>", "exec"), module)
        module["measure_if_asked"]()
        module["load"]("regress_pytest").listen_as_plugin(early_config)
    except Exception:
        pass
