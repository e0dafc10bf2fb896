# SPDX-License-Identifier: GPL-2.0-only
"""Run a file's unittest cases and report them as KTAP; and what such tests share."""

import sys
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VM = ROOT / "selftests/vm/run"


def wait_for(condition, describe, seconds=60):
    """Poll until condition() is true and return its value, or fail with describe()."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(describe())
        time.sleep(0.05)
    return value


class Result(unittest.TestResult):
    count = 0

    def line(self, verdict, test, error=None, directive=""):
        self.count += 1
        if error:
            for text in self._exc_info_to_string(error, test).splitlines():
                print("#", text)
        name = test.id().removeprefix("__main__.").replace("#", "")
        print(f"{verdict} {self.count} {name}{directive}", flush=True)

    def addSuccess(self, test):
        self.line("ok", test)

    def addSkip(self, test, reason):
        self.line("ok", test, directive=f" # SKIP {reason}")

    def addError(self, test, err):
        super().addError(test, err)
        self.line("not ok", test, err)

    addFailure = addError

    def addSubTest(self, test, subtest, err):
        if err:
            self.addError(subtest, err)


def main():
    """Arguments, such as Class.test_name, choose cases."""
    loader, module = unittest.defaultTestLoader, sys.modules["__main__"]
    result = Result()
    print("KTAP version 1")
    if sys.argv[1:]:
        loader.loadTestsFromNames(sys.argv[1:], module).run(result)
    else:
        loader.loadTestsFromModule(module).run(result)
    print(f"1..{result.count}")
    sys.exit(0 if result.count and result.wasSuccessful() else 1)
