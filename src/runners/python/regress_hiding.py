"""Takes our patches and variables away while tests run. So tests see what they would see without us, and a runner that they start is not heard."""

import os

# The import finder that is waiting for runners.
finder = None
patches = []
is_hidden = False


class Patch:
    """Has `wrapper(original, *args, **kwargs)` called in place of `owner.name`."""

    def __init__(self, owner, name, wrapper):
        self.owner, self.name, self.wrapper = owner, name, wrapper
        self.apply()

    def apply(self):
        original = self.original = getattr(self.owner, self.name)

        def patched(*args, **kwargs):
            try:
                return self.wrapper(original, *args, **kwargs)
            except BaseException as error:
                # A traceback that Python prints should hold no frame of ours.
                while error.__traceback__ and error.__traceback__.tb_frame.f_code.co_filename.startswith("<regress_"):
                    error.__traceback__ = error.__traceback__.tb_next
                raise

        patched.__wrapped__ = original
        self.patched = patched
        setattr(self.owner, self.name, patched)

    def undo(self):
        # The project may have put a patch of its own around ours.
        if getattr(self.owner, self.name) is self.patched:
            setattr(self.owner, self.name, self.original)


def patch(owner, name, wrapper):
    """A patch that is away while tests run."""
    patches.append(Patch(owner, name, wrapper))


def is_asked():
    return not is_hidden and bool(os.environ.get("REGRESS_EVENTS"))


def additions():
    """What `regress` has added to the variables."""
    try:
        with open(os.path.join(os.path.dirname(HERE), "additions.json"), "rb") as file:
            # It is our own file, of texts and nulls. The project may shadow the `json` module.
            return eval(file.read(), {"null": None})
    except OSError:
        return []


def bare_variables():
    """The environment as it would be if nobody had asked for results. None stands for an unset variable."""
    values = dict(os.environ, REGRESS_MANAGED=None)
    # A shim may have put the hooks back on a path that the command replaced.
    entries = values.get("PYTHONPATH", "").split(os.pathsep)
    if HERE in entries and not values.get("REGRESS_PYTHONPATH_WAS_EMPTY"):
        values["PYTHONPATH"] = os.pathsep.join(entry for entry in entries if entry != HERE) or None
    for addition in reversed(additions()):
        name, text, separator, earlier = (addition[key] for key in ("name", "text", "separator", "earlier"))
        value = values.get(name)
        if value == text:
            values[name] = earlier
        elif value and separator:
            values[name] = value.replace(text + separator if earlier and text + separator in value else text, "", 1)
    return dict(values, REGRESS_EVENTS=None)


def set_variable(name, value):
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def hide():
    """Returns the function that ends the hiding."""
    global is_hidden
    changes = [(name, os.environ.get(name), bare) for name, bare in bare_variables().items() if os.environ.get(name) != bare]
    is_hidden = True
    for name, _, bare in changes:
        set_variable(name, bare)
    for each in patches:
        each.undo()
    if finder:
        finder.pause()

    def reveal():
        global is_hidden
        is_hidden = False
        for name, asking, bare in changes:
            if os.environ.get(name) == bare:
                set_variable(name, asking)
        for each in patches:
            each.apply()
        if finder:
            finder.watch()

    return reveal
