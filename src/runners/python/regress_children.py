"""Has a Python that a test starts measure lines too. Its `sitecustomize` undoes the variables that bring that about."""

import _posixsubprocess
import os

# Tests replace those of `os`, and the measuring of uses watches them.
from os import environb, fsencode
from os.path import basename, join
from posix import O_NONBLOCK, X_OK, access, close, putenv, read, unsetenv
from posix import open as open_descriptor

HOOKS = fsencode(HERE)


def command_of(arguments, folder, variables):
    """The words that start the program, from a shell's command and with a script's interpreter."""
    words = b" ".join(arguments[2:] if arguments[1:2] == [b"-c"] and arguments[0].endswith(b"sh") else arguments).split()
    if basename(words[0]).startswith(b"python"):
        return words
    folders = [fsencode(folder or ".")] if b"/" in words[0] else variables.get(b"PATH", b"").split(b":")
    descriptor = open_descriptor(next(path for path in (join(it, words[0]) for it in folders) if access(path, X_OK)), O_NONBLOCK)
    try:
        head = read(descriptor, 256).partition(b"\n")[0]
    finally:
        close(descriptor)
    return [word for word in head[2:].split() if basename(word) != b"env"] + words if head.startswith(b"#!") else words


def is_plain_python(program, *arguments):
    """Whether it is a Python that loads `sitecustomize` from the `PYTHONPATH` that it is given."""
    for word in arguments:
        if word in (b"-c", b"-m") or not word.startswith(b"-"):
            break
        if word[1:].isalpha() and set(word) & set(b"EIS"):
            return False
    return basename(program).startswith(b"python") and not any(b"PYTHONPATH" in word for word in arguments)


@load("regress_events").quietly
def additions(arguments, folder, variables):
    """The variables to give a program beside its own, or None."""
    earlier = variables.get(b"PYTHONPATH")
    # Until tests begin, programs inherit all the hooks. An empty value could not be told from none.
    if b"REGRESS_EVENTS" in environb or earlier == b"" or HOOKS in (earlier or b""):
        return None
    if is_plain_python(*command_of(list(map(fsencode, arguments)), folder, variables)):
        return {b"PYTHONPATH": HOOKS + b":" + earlier if earlier else HOOKS, b"REGRESS_CHILD": b"1"}


def with_additions(start, arguments, folder, given):
    """Calls `start` with the variables for the program. As in `given`, None stands for those of this process."""
    added = additions(arguments, folder, environb if given is None else given) or {}
    if given is not None:
        return start({**given, **added})
    for name, value in added.items():
        putenv(name, value)
    try:
        return start(None)
    finally:
        for name in added:
            unsetenv(name)
            if name in environb:
                putenv(name, environb[name])


def fork_exec(original, arguments, programs, closes, kept, folder, entries, *rest):
    def start(variables):
        joined = None if variables is None else list(map(b"=".join, variables.items()))
        return original(arguments, programs, closes, kept, folder, joined, *rest)

    return with_additions(start, arguments, folder, None if entries is None else dict(entry.partition(b"=")[::2] for entry in entries))


def posix_spawn(original, program, arguments, given, /, **options):
    variables = None if given is None else {fsencode(name): fsencode(value) for name, value in given.items()}
    return with_additions(lambda variables: original(program, arguments, variables, **options), arguments, None, variables)


def install():
    patch = load("regress_hiding").Patch
    patch(_posixsubprocess, "fork_exec", fork_exec)
    patch(os, "posix_spawn", posix_spawn)
