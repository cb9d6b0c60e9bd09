"""Tells the measuring where unittest's tests begin, and leaves out those that need not run."""

import sys

events, uses = load("regress_events"), load("regress_uses")


def leave_out(suite, file_of):
    """Returns whether there are tests that need not run. The suite keeps its order, and Django's its shares for each process."""
    skipping = uses.skipping()
    if not skipping:
        return False

    def prune(group):
        for inner in getattr(group, "subsuites", ()):
            prune(inner)
        tests = vars(group).get("_tests", [])
        tests[:] = [test for test in tests if hasattr(test, "_tests") or not skipping.holds(file_of(test), test.id())]
        for inner in tests:
            if hasattr(inner, "_tests"):
                prune(inner)

    prune(suite)
    return True


def pass_without_tests():
    """Since Python 3.12, unittest fails a run that has no test."""
    vars(sys.modules["unittest.main"])["_NO_TESTS_EXITCODE"] = 0


class Measuring:
    """What runs between two tests sets a class or a module up or tears it down, so it belongs to the files of both."""

    def __init__(self):
        self.measure = uses.measure
        self.files = set()
        self.measure.state.loading_ended()
        self.between = self.measure.new_scope("fixture")
        self.measure.enter(self.between)
        self.last_file = None

    def started(self, file, name):
        if file:
            self.files.add(file)
            self.measure.load_of(file).including.add(self.between)
        if file != self.last_file:
            self.between, self.last_file = self.measure.new_scope("fixture"), file
            if file:
                self.measure.load_of(file).including.add(self.between)
        self.measure.begin_test(file, name)

    def stopped(self):
        self.measure.end_test(self.between)

    def save(self):
        self.measure.save(self.files)
