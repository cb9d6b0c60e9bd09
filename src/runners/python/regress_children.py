"""Has a Python that a test starts measure lines too. Its `sitecustomize` undoes the variables that bring that about."""

import _posixsubprocess
import os
from itertools import takewhile

# Tests replace those of `os`, and the measuring of uses watches them.
from os import environb, fsencode
from os.path import basename, join
from posix import O_NONBLOCK, X_OK, access, close, putenv, read, unsetenv
from posix import open as open_descriptor

HOOKS = fsencode(HERE)
# These start the program that their operands name.
LAUNCHERS = (b"env", b"nice", b"nohup", b"timeout", b"uv")


def is_python(program):
    return basename(program).rstrip(b"0123456789.t") == b"python"


def command_of(arguments, folder, variables):
    """The words of the first Python in a command, from a shell's line and with a script's interpreter. None if it has none."""
    is_shell = arguments[1:2] == [b"-c"] and arguments[0].endswith(b"sh")
    words = arguments[2].translate(None, b"'\"()").split() if is_shell else arguments
    # In other commands, a word such as `python` may be an operand.
    starts = range(len(words)) if is_shell or basename(words[0]) in LAUNCHERS else [0]
    for at in starts:
        interpreter = interpreter_of(words[at], folder, variables)
        if interpreter is not None:
            return interpreter + words[at:]
    return [b"python"] if basename(words[0]) == b"uv" and b"run" in words else None


def interpreter_of(program, folder, variables):
    """The Python that runs `program`, with its options. It is empty if that is a Python itself."""
    if is_python(program):
        return []
    folders = [fsencode(folder or ".")] if b"/" in program else variables.get(b"PATH", b"").split(b":")
    try:
        descriptor = open_descriptor(next(path for path in (join(it, program) for it in folders) if access(path, X_OK)), O_NONBLOCK)
    except (OSError, StopIteration):
        return None
    try:
        head = read(descriptor, 256).partition(b"\n")[0]
    except OSError:
        return None
    finally:
        close(descriptor)
    words = [word for word in head[2:].split() if basename(word) != b"env"]
    return words if head.startswith(b"#!") and words and is_python(words[0]) else None


def ignores_path(_, *arguments):
    """Whether a Python with these arguments loads no `sitecustomize` from `PYTHONPATH`."""
    options = takewhile(lambda word: word.startswith(b"-") and word not in (b"-c", b"-m"), arguments)
    return any(word[1:].isalpha() and set(word) & set(b"EIS") for word in options)


@load("regress_events").quietly
def additions(arguments, folder, variables):
    """The variables to give a program beside its own, or None."""
    arguments, earlier = list(map(fsencode, arguments)), variables.get(b"PYTHONPATH")
    # Until tests begin, programs inherit all the hooks.
    if b"REGRESS_EVENTS" in environb or HOOKS in (earlier or b""):
        return None
    python = command_of(arguments, folder, variables)
    if python is None:
        return None
    # An empty value could not be told from none.
    if earlier == b"" or ignores_path(*python) or any(b"PYTHONPATH" in word for word in arguments):
        return load("regress_lines").tell("", "unseen-python")
    return {b"PYTHONPATH": HOOKS + b":" + earlier if earlier else HOOKS, b"REGRESS_CHILD": b"1"}


def with_variables(added, start):
    """Calls `start` while the programs that inherit this process's variables get those that are `added` too."""
    for name, value in added.items():
        putenv(name, value)
    try:
        return start()
    finally:
        for name in added:
            unsetenv(name)
            if name in environb:
                putenv(name, environb[name])


def fork_exec(original, arguments, programs, closes, kept, folder, entries, *rest):
    variables = environb if entries is None else dict(entry.partition(b"=")[::2] for entry in entries)
    added = additions(arguments, folder, variables) or {}
    if added and entries is not None:
        added, entries = {}, list(map(b"=".join, {**variables, **added}.items()))
    return with_variables(added, lambda: original(arguments, programs, closes, kept, folder, entries, *rest))


def posix_spawn(original, program, arguments, given, /, **options):
    variables = environb if given is None else {fsencode(name): fsencode(value) for name, value in given.items()}
    added = additions(arguments, None, variables) or {}
    if added and given is not None:
        added, given = {}, {**variables, **added}
    return with_variables(added, lambda: original(program, arguments, given, **options))


def system(original, command):
    return with_variables(additions(["sh", "-c", command], None, environb) or {}, lambda: original(command))


def install():
    patch = load("regress_hiding").Patch
    patch(_posixsubprocess, "fork_exec", fork_exec)
    patch(os, "posix_spawn", posix_spawn)
    patch(os, "system", system)
