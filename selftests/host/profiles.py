# SPDX-License-Identifier: GPL-2.0-only
"""What the tests of profile and of its reports share."""

import csv
import io
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from unittest_ktap import ROOT, wait_for

SOURCE = ROOT / "selftests/tools/hotspots.c"
PROFILE = ["pmucnt", "profile", "-e", "cpu-clock:u"]
HEADER_SIZE = 20
SHARES = {"sixty": 60, "thirty": 30, "ten": 10}
# The ways of frameless, and their stacks without the C library's frames.
WAYS = {"plain": "main;plain;sized;worker;outer;inner",
        "library": "main;library;compare;worker;outer;inner",
        "signal": "main;signalled;handler;worker;outer;inner",
        "thread": "threaded;worker;outer;inner"}
CALLERS = {"sixty": "heavy", "thirty": "heavy", "ten": "light"}

os.environ.pop("DEBUGINFOD_URLS", None)


def column(rows, key, value="percent"):
    """The sum of one column for each value of another."""
    sums = {}
    for row in rows:
        sums[row[key]] = sums.get(row[key], 0) + float(row[value])
    return sums


def repeat(source, target, copies):
    """Make a longer profile from the blocks of another."""
    data = source.read_bytes()
    target.write_bytes(data[:HEADER_SIZE] + data[HEADER_SIZE:] * copies)


def own_stacks(folded, function):
    """Samples for each stack that has the function, with only the frames of frameless itself."""
    own = {"timed", *";".join(WAYS.values()).split(";")}
    sums = {}
    for line in folded.splitlines():
        stack, samples = line.rsplit(" ", 1)
        frames = [frame for frame in stack.split(";") if frame in own]
        if function in frames:
            sums[";".join(frames)] = sums.get(";".join(frames), 0) + int(samples)
    return sums


class Case(unittest.TestCase):
    """Each test runs its commands in a directory of its own."""

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.dir = Path(directory.name).resolve()

    def call(self, *argv, status=0, **options):
        done = subprocess.run([str(word) for word in argv], cwd=self.dir, capture_output=True,
                              **{"text": True, **options})
        if status is not None:
            self.assertEqual(done.returncode, status, f"{argv}: {done.stderr}")
        return done

    def report(self, *argv, **options):
        return self.call("pmucnt", "report", *argv, **options)

    def rows(self, *argv):
        """A report with nothing to show fails, so one that succeeds must have rows."""
        rows = list(csv.DictReader(io.StringIO(self.report("--format", "csv", *argv).stdout)))
        self.assertTrue(rows, argv)
        return rows

    def samples(self, *argv):
        return sum(int(row["samples"]) for row in self.rows("--per", "cpu", *argv))

    def gprof(self, gprof, program, *argv):
        """Each function's percentage and total, as gprof reads them from our export."""
        (self.dir / "gmon.out").write_bytes(
            self.report("--format", "gmon", *argv, text=False).stdout)
        text = self.call(gprof, "--brief", "--flat-profile", program, "gmon.out").stdout
        found = re.findall(r"^ *([\d.]+) +[\d.]+ +([\d.]+) +(?:[\d.]+ +)*(\w+)$", text, re.M)
        return {name: (float(percent), float(total)) for percent, total, name in found}

    def check_lines(self, printed, *argv):
        """Nearly all of each function of hotspots is on the line that it printed."""
        lines = dict(line.split() for line in printed.splitlines())
        for function in SHARES:
            top = self.rows("--per", "line", "--include", f"function={function}", *argv)[0]
            self.assertEqual((Path(top["file"]).name, top["line"]), ("hotspots.c", lines[function]))
            self.assertGreater(float(top["percent"]), 80)

    def check_calls(self, *argv):
        for function, caller in CALLERS.items():
            callers = column(self.rows("--callers", function, *argv), "caller")
            self.assertEqual(list(callers), [caller])
        callees = column(self.rows("--callees", "main", *argv), "callee")
        self.assertEqual(list(callees)[:2], ["heavy", "light"])
        self.assertRegex(self.report("--format", "folded", *argv).stdout,
                         r"(?m)^hotspots;(.*;)?main;heavy;sixty \d+$")

    def check_unwound(self, folded):
        """Each of frameless's ways, and "clock", has the one stack that it should.

        The kernel copies a stack in an interrupt, and so copies none of a page that it is moving
        just then. A hundredth may therefore be cut short, but none may be wrong.
        """
        for function, right in ("inner", set(WAYS.values())), ("timed", {"main;timed"}):
            stacks = own_stacks(folded, function)
            cut = {stack: samples for stack, samples in stacks.items()
                   if stack not in right and any(way.endswith(f";{stack}") for way in right)}
            self.assertEqual(set(stacks) - set(cut), right, folded)
            self.assertLessEqual(sum(cut.values()), 1 + sum(stacks.values()) // 100, folded)
        self.assertRegex(folded, r"main;timed;\w*clock_gettime;\[vdso\]")

    def gprof_callers(self, gprof, program):
        """From gprof's call graph of the last export: each function's callers and their counts."""
        text = self.call(gprof, "--brief", "--graph", program, "gmon.out").stdout
        graph = {}
        for entry in text.split("\n---"):
            parts = re.split(r"(?m)^\[\d+\].* (\w+) \[\d+\]$", entry)
            if len(parts) == 3:
                graph[parts[1]] = {name: int(count) for count, name
                                   in re.findall(r"(\d+)/\d+ +(\w+) \[", parts[0])}
        return graph


class Sampling(Case):
    def setUp(self):
        super().setUp()
        probe = self.call(*PROFILE, "-o", "/dev/null", "true", status=None)
        if "no permission" in probe.stderr:
            self.skipTest("this user may not use perf_event_open")

    def build(self, *flags, source=SOURCE, output="hotspots"):
        self.call("cc", "-O2", "-g", "-fno-omit-frame-pointer", "-Wl,--build-id", source,
                  "-o", output, *flags)

    def profile(self, *argv, **options):
        return self.call(*PROFILE, "-f", *argv, **options)

    def hotspots(self, rounds=40):
        """With no names stored, so that the report must find the files."""
        return self.profile("-F", "2999", "--no-names", "./hotspots", rounds).stdout

    def start(self, *argv):
        process = subprocess.Popen(argv, cwd=self.dir, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def top(self, *argv):
        row = self.rows("-i", "pmucnt.prof", *argv)[0]
        return Path(row["object"]).name, row["function"]

    def wait_for_samples(self):
        wait_for(lambda: "sixty" in self.report("-i", "pmucnt.prof", status=None).stdout,
                 lambda: "no samples were written")
