"""In a checkout of the base: imports the project from there, however it is installed."""

import glob
import json
import os
import re
import sys
from importlib.util import spec_from_file_location

SITE = re.compile(r"^.*/(?:site|dist)-packages(?=/|$)")
SOURCE_FOLDERS = ("src", "", "lib", "python")


def is_in(path, folder):
    return (path + "/").startswith(folder.rstrip("/") + "/")


def read(path):
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def normalized(name):
    return re.sub(r"[-_.]+", "_", name).lower()


class Redirect(object):
    """An import finder that asks the later ones, and corrects their answer."""

    def __init__(self, checkout, moves, manifests, notes):
        self.checkout, self.moves, self.manifests, self.notes = checkout, moves, manifests, notes
        self.copies = {}

    def moved(self, path):
        """The checkout's counterpart of `path` if that lies in a working tree, else `path`."""
        real = os.path.realpath(path)
        if SITE.match(real) or is_in(real, os.path.realpath(sys.base_prefix) + "/lib"):
            return path
        for original, stand_in in self.moves:
            if is_in(real, original):
                return stand_in + real[len(original) :]
        return path

    def find_spec(self, name, path=None, target=None):
        later = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or not spec.has_location:
            return spec
        places = self.sources_of(spec.origin) or [self.moved(spec.origin)]
        if places == [spec.origin]:
            if path is None:
                self.note_if_foreign(os.path.realpath(spec.origin))
            return spec
        for place in filter(os.path.isfile, places):
            return spec_from_file_location(name, place)
        raise ModuleNotFoundError("No module named %r at the base" % name, name=name)

    def sources_of(self, file):
        """Where `file` may be in the checkout, if it belongs to an installed copy of the project."""
        site = SITE.match(file)
        if not site:
            return None
        site = site.group()
        if site not in self.copies:
            self.copies[site] = dict(self.installed_files(site))
        inner = file[len(site) + 1 :]
        project = self.copies[site].get(inner)
        return project and [os.path.join(project, folder, inner) for folder in SOURCE_FOLDERS]

    def installed_files(self, site):
        projects = {}
        for manifest in self.manifests:
            for name in re.findall(r"""(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)""", read(manifest))[:1]:
                projects[normalized(name)] = os.path.dirname(manifest)
        for info in glob.glob(glob.escape(site) + "/*.dist-info"):
            project = projects.get(normalized(os.path.basename(info).split("-")[0]))
            origin = read(info + "/direct_url.json") if project else ""
            # One that a setup built from the checkout is right as it is, and an editable one holds no code.
            if project and self.checkout not in origin and not re.search(r'"editable":\s*true', origin):
                for line in read(info + "/RECORD").splitlines():
                    yield line.split(",")[0], project

    def note_if_foreign(self, file):
        if SITE.match(file) or any(is_in(file, os.path.realpath(own)) for own in (self.checkout, sys.base_prefix)):
            return
        folder = os.path.dirname(file)
        while folder not in ("/", os.path.expanduser("~")):
            if os.path.exists(folder + "/.git"):
                with open(self.notes, "a", encoding="utf-8") as notes:
                    notes.write(folder + "\n")
                return
            folder = os.path.dirname(folder)


def install(orders):
    redirect = Redirect(*json.loads(read(orders)))
    sys.path[:] = [redirect.moved(entry) if os.path.isabs(entry) else entry for entry in sys.path]
    sys.meta_path.insert(0, redirect)
