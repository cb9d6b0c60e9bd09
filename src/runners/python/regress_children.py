"""Has a Python that a test starts measure lines too. Its `sitecustomize` undoes the variables that bring that about."""

import _posixsubprocess
import os

# Tests replace those of `os`, and the measuring of uses watches them.
from os import environb, fsencode
from os.path import basename, join
from posix import O_NONBLOCK, X_OK, access, close, read
from posix import open as open_descriptor

HOOKS = fsencode(HERE)
# Enough for `sh -c 'uv run shop'`.
FIRST_WORDS = 5


def is_python(word, folders):
    """Whether `word` names the interpreter, or a script for it in one of `folders`."""
    if basename(word).startswith((b"python", b"pypy")):
        return True
    for path in (join(folder, word) for folder in folders):
        if access(path, X_OK):
            descriptor = open_descriptor(path, O_NONBLOCK)
            try:
                head = read(descriptor, 256)
            finally:
                close(descriptor)
            return head.startswith(b"#!") and b"python" in head
    return False


@load("regress_events").quietly
def with_hooks(arguments, folder, variables):
    """The `variables` for a program that may be Python, or None to leave them."""
    earlier = variables.get(b"PYTHONPATH")
    # Until tests begin, programs inherit all the hooks.
    if b"REGRESS_EVENTS" in environb or HOOKS in (earlier or b""):
        return None
    words = b" ".join(map(fsencode, arguments)).split()[:FIRST_WORDS]
    here, search_path = [fsencode(folder or ".")], variables.get(b"PATH", b"").split(b":")
    if not any(is_python(word, here if b"/" in word else search_path) for word in words):
        return None
    return {**variables, b"PYTHONPATH": b":".join(filter(None, [HOOKS, earlier])), b"REGRESS_CHILD": b"1"}


def fork_exec(original, arguments, programs, closes, kept, folder, entries, *rest):
    variables = environb if entries is None else dict(entry.partition(b"=")[::2] for entry in entries)
    variables = with_hooks(arguments, folder, variables)
    if variables:
        entries = [b"=".join(pair) for pair in variables.items()]
    return original(arguments, programs, closes, kept, folder, entries, *rest)


def posix_spawn(original, program, arguments, given, /, **options):
    variables = environb if given is None else {fsencode(name): fsencode(value) for name, value in given.items()}
    return original(program, arguments, with_hooks(arguments, None, variables) or given, **options)


def install():
    patch = load("regress_hiding").Patch
    patch(_posixsubprocess, "fork_exec", fork_exec)
    patch(os, "posix_spawn", posix_spawn)
