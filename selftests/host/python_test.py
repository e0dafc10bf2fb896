# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
"""The Python package: recordings and regions here, live counts in a guest, and its wheel."""

import copy
import csv
import ctypes
import gc
import io
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
import zipfile
from pathlib import Path

from unittest_ktap import ROOT, VM, main

PACKAGE = ROOT / "lib/python"
DATA = ROOT / "selftests/recording/data"
LIBRARIES = (ROOT / os.environ.get("O", "build") / "lib").resolve()

# Once they are loaded, the package finds them by name.
for library in "libpmucnt.so.0", "libpmucnt-extra.so.0":
    ctypes.CDLL(str(LIBRARIES / library))
sys.dont_write_bytecode = True
sys.path.insert(0, str(PACKAGE))

import pmucnt  # noqa: E402


def run(*argv, **options):
    done = subprocess.run(argv, text=True, capture_output=True, check=False, **options)
    if done.returncode:
        raise AssertionError(f"{argv} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


class Recordings(unittest.TestCase):
    def test_columns_are_the_rows_of_report(self):
        made = Path(self.enterContext(tempfile.TemporaryDirectory()), "made.rec")
        made.write_bytes(subprocess.check_output(
            ["make-recording", "4", "100", "processes", "3", "offline", "2", "reload", "2"]))
        for file, per in ((DATA / "v1-ppc64le.rec", "cpu"), (DATA / "v1-eventful.rec", "cpu"),
                          (made, " Socket"), (made, "pod"), (made, "process")):
            with self.subTest(file=file, per=per):
                text = run("pmucnt", "report", file, "--per", per, "--format", "csv")
                rows = [row for row in csv.DictReader(io.StringIO(text)) if row["name"] != "total"]
                columns = pmucnt.read_recording(file, per=per)
                self.assertEqual(set(columns), set(rows[0]))
                self.assertEqual([time.isoformat(timespec="microseconds")[:26]
                                  for time in columns.pop("time")],
                                 [row["time"][:26] for row in rows])
                for key, column in columns.items():
                    for cell, row in zip(column, rows):
                        if isinstance(cell, float):
                            self.assertAlmostEqual(cell, float(row[key]), places=5)
                        elif str(cell).isprintable():
                            self.assertEqual("" if cell is None else str(cell), row[key], key)

    def test_a_part_can_be_chosen(self):
        columns = pmucnt.read_recording(str(DATA / "v1-ppc64le.rec"), cpus=[1], events=" Cycles")
        self.assertEqual(set(columns["name"]), {"cpu1"})
        self.assertNotIn("instructions", columns)

    def test_failures_say_why(self):
        file = DATA / "v1-ppc64le.rec"
        for kind, why, paths, options in (
                (FileNotFoundError, "absent", ["absent"], {}),
                (OSError, "not a", [__file__], {}),
                (ValueError, "null character", ["a\0b"], {}),
                (ValueError, "one of cpu, core", [file], {"per": "rack"}),
                (OSError, "cgroups", [file], {"per": "pod"}),
                (OSError, "99", [file], {"cpus": "99"})):
            with self.subTest(why), self.assertRaisesRegex(kind, why):
                pmucnt.read_recording(*paths, **options)

    def test_damage_is_a_warning(self):
        with tempfile.NamedTemporaryFile() as cut, self.assertWarnsRegex(RuntimeWarning, "byte"):
            cut.write((DATA / "v1-eventful.rec").read_bytes()[:-9])
            cut.flush()
            self.assertTrue(pmucnt.read_recording(cut.name)["name"])

    def test_what_is_closed_is_refused_and_what_is_needed_is_kept(self):
        intervals = pmucnt.Recording(DATA / "v1-ppc64le.rec").intervals("machine")
        gc.collect()
        self.assertGreater(next(intervals)["machine"].ipc, 0)
        with pmucnt.Recording(DATA / "v1-ppc64le.rec") as recording:
            intervals = recording.intervals()
            first = next(intervals)
            self.assertRaises(TypeError, copy.copy, recording)
        self.assertRaisesRegex(ValueError, "closed", next, intervals)
        self.assertEqual(first.total.counts["cycles"], sum(row.counts["cycles"] for row in first))

    def test_a_signal_handler_may_close_at_any_line(self):
        def close_at(line, recording):
            lines = itertools.count()

            def trace(*_):
                if next(lines) == line:
                    recording.close()
                return trace
            return trace

        with pmucnt.Recording(DATA / "v1-ppc64le.rec") as recording:
            expected = list(recording.intervals("machine"))
        for line in range(0, 400, 7):
            recording = pmucnt.Recording(DATA / "v1-ppc64le.rec")
            intervals, seen = recording.intervals("machine"), []
            self.addCleanup(sys.settrace, None)
            with self.assertRaisesRegex(ValueError, "closed"):
                sys.settrace(close_at(line, recording))
                seen.extend(intervals)
            self.assertEqual(seen, expected[:len(seen)])


class Regions(unittest.TestCase):
    def results(self, group):
        return {row.name: row for row in pmucnt.region_results() if row.group == group}

    def test_blocks_and_functions(self):
        @pmucnt.region("größe", "inner")
        def inner(fail):
            if fail:
                raise KeyError
            return 7

        pmucnt.select_instruments(["wall_clock_timer"])
        with pmucnt.region("größe", "outer"):
            self.assertEqual((inner(False), inner.__name__), (7, "inner"))
            self.assertRaises(KeyError, inner, True)
        outer, called = (self.results("größe")[name] for name in ("outer", "inner"))
        self.assertEqual((outer.calls, called.calls, outer.state, outer.unit), (1, 2, "ok", "ns"))
        self.assertEqual(outer.total, outer.own + called.total)

        thread = threading.Thread(target=inner, args=[False])
        thread.start()
        thread.join()
        self.assertEqual(self.results("größe")["inner"].calls, 3)

    def test_mistakes(self):
        async def waits():
            pass

        self.assertRaises(TypeError, pmucnt.region("g", "r"), waits)
        self.assertRaisesRegex(OSError, "empty", pmucnt.region, "g", "")
        self.assertRaisesRegex(OSError, "cycels", pmucnt.select_instruments, "cycels")


class Wheel(unittest.TestCase):
    def test_it_has_the_version_and_the_hints_and_counts_in_a_guest(self):
        with tempfile.TemporaryDirectory() as directory:
            work = Path(directory)
            run("make", "-s", "-C", ROOT, "wheel", f"WHEEL_DIR={work / 'wheel'}")
            [wheel] = (work / "wheel").glob("*.whl")
            self.assertIn(f"-{run('pmucnt-exporter', '--version').split()[1]}-", wheel.name)
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(work / "given")
            self.assertTrue((work / "given/pmucnt/py.typed").exists())
            shutil.copy(ROOT / "selftests/python/live.py", work / "given")
            said = run(VM, "--guest", "x86_64", "--with", "python3", "--copy", work / "given", "--",
                       "sh", "-c", "modprobe pmucnt_sim && cd /mnt && "
                       "LD_LIBRARY_PATH=/usr/local/lib python3 live.py 2>&1")
            self.assertRegex(said, r"Ran [1-9]\d* tests.*\n\nOK\n")


if __name__ == "__main__":
    main()
