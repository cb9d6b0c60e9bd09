"""In tox, nox and Hatch, which choose the variables of what they start: they see none of ours, and their commands get them all."""

import os
import subprocess

hiding = load("regress_hiding")


def hook(_module):
    if not hiding.is_asked():
        return
    checkout = os.environ.get("REGRESS_CHECKOUT")
    hiding.hide()

    def asking(env):
        env = dict(os.environ if env is None else env)
        for addition in hiding.additions():
            name, text, separator = (addition[key] for key in ("name", "text", "separator"))
            if name not in ("PATH", "PYTHONPATH", "REGRESS_PYTHONPATH_WAS_EMPTY"):
                env[name] = text + separator + env[name] if separator and env.get(name) else text
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [HERE, env.get("PYTHONPATH")]))
        if checkout:
            env["REGRESS_CHECKOUT"] = checkout
        return env

    def start(original, *args, **kwargs):
        # The variables are the twelfth parameter.
        return original(*args, **(kwargs if len(args) > 11 else dict(kwargs, env=asking(kwargs.get("env")))))

    hiding.Patch(subprocess.Popen, "__init__", start)
    # nox starts itself anew if the noxfile has dependencies.
    hiding.Patch(os, "execve", lambda original, path, argv, env: original(path, argv, asking(env)))
