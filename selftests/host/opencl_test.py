# SPDX-License-Identifier: GPL-2.0-only
# timeout: 300
"""The OpenCL instruments, on PoCL."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from app_test import BUILD, LINK, TOP
from unittest_ktap import main

MIB = 1 << 20


class OpenCL(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        directory = tempfile.TemporaryDirectory()
        cls.addClassCleanup(directory.cleanup)
        cls.dir = Path(directory.name)
        for name, link in (("shared", LINK),
                           ("static", [BUILD / "lib/libpmucnt.a", "-lnl-3", *LINK[:2]])):
            subprocess.run(["cc", "-O2", f"-I{TOP}/include", "-o", cls.dir / name, "-pthread",
                            TOP / "selftests/app/programs/opencl.c", *link, "-lOpenCL"], check=True)

    def run_program(self, instruments, scenario="", program="shared", **env):
        """Sets the rows of its report at exit, and returns how it ended."""
        env = {"PMUCNT_REPORT": "json", "PMUCNT_REPORT_FILE": self.dir / "report",
               "PMUCNT_INSTRUMENTS": instruments, "POCL_CACHE_DIR": self.dir / "cache",
               "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd", **env}
        done = subprocess.run([self.dir / program, scenario], env=os.environ | env, text=True,
                              capture_output=True, check=True)
        rows = map(json.loads, (self.dir / "report").read_text().splitlines())
        self.rows = {(row["name"], row["instrument"]): row for row in rows}
        return done

    def result(self, name, instrument, key="value"):
        row = self.rows[name, instrument]
        return row[key] if row["state"] == "ok" else row["state"]

    def test_kernels_are_in_their_regions_with_the_times_of_their_events(self):
        for program in "shared", "static":
            light, heavy = map(int, self.run_program("OpenCL_Timer", "", program).stdout.split())
            self.assertEqual({key[0]: (row["count"], row["value"]) for key, row in self.rows.items()
                              if key[1] == "opencl_kernel" and key[0]},
                             {"first/light": (3, light), "second/heavy": (3, heavy)})
            self.assertEqual([self.result(name, "opencl_timer")
                              for name in ("first", "second", "frame", "memory")],
                             [light, heavy, light + heavy, 0])
            self.assertEqual(self.rows[None, "opencl_timer"]["value"], light + heavy)
            self.assertEqual(self.result("frame", "opencl_timer", "self"), 0)

    def test_memory_is_exact(self):
        self.run_program("opencl_memory_usage")
        for name, sizes in ("memory", [17, 3, 15]), ("scratch", [7, 11, 15]), ("first", [0, 1, 1]):
            self.assertEqual([self.result(name, f"opencl_{what}") / MIB
                              for what in ("allocated", "in_use", "peak")], sizes, name)
        self.assertEqual(self.result("memory", "opencl_allocated", "self"), 10 * MIB)
        peak = self.rows["memory", "opencl_peak"]
        self.assertEqual([peak[key] for key in ("kind", "percent", "rate", "mean")],
                         ["gauge", None, None, None])
        self.assertEqual([self.rows[name, "opencl_peak"]["value"] for name in ("unused", "exited")],
                         [None, MIB])
        self.assertNotIn((None, "opencl_peak"), self.rows)

    def test_timestamps_are_on_the_clock_of_the_regions(self):
        self.run_program("wall_clock_timestamps,opencl_timestamps", PMUCNT_TRACE=self.dir / "trace")
        trace = json.loads((self.dir / "trace").read_text())
        self.assertEqual(trace["metadata"]["dropped_spans"], 0)

        def named(name):
            return [event for event in trace["traceEvents"]
                    if event["name"] == name and event["ph"] in "Xb"]

        self.assertEqual(len(named("second/heavy")), 3)
        for frame, region, kernel in zip(named("frame"), named("second"), named("second/heavy")):
            times = [kernel["args"][key] for key in ("queued", "submitted", "start", "end")]
            self.assertEqual((times, kernel["ts"]), (sorted(times), times[2]))
            self.assertTrue(region["ts"] <= times[0] <= region["ts"] + region["dur"])
            self.assertTrue(frame["ts"] <= times[3] <= frame["ts"] + frame["dur"] + region["dur"])

    def test_a_program_that_asks_for_no_events(self):
        self.run_program("", "unprepared")
        self.assertEqual(self.result("many", "opencl_timer", "counted"), 400)
        self.assertEqual(self.result("many/light", "opencl_kernel", "count"), 400)
        self.assertGreater(self.result("many", "opencl_timer"), 0)
        self.assertEqual(self.result("refused", "opencl_timer"), 0)
        self.assertEqual(self.result("stuck", "opencl_timer"), "partial")
        self.assertEqual(self.rows["stuck", "opencl_timer"]["value"],
                         self.result("stuck/light", "opencl_kernel"))

    def test_a_selection_in_code_must_precede_opencl(self):
        light = int(self.run_program("", "early").stdout.split()[0])
        self.assertEqual([self.result(name, "opencl_timer") for name in ("before", "first")],
                         [0, light])
        self.run_program("", "late")
        self.assertEqual(self.result("first", "opencl_timer"), "unsupported")

    def test_nothing_is_loaded_unless_it_is_asked_for(self):
        for instruments, loaded in ("all", False), ("opencl_timer", True):
            said = self.run_program(instruments, LD_DEBUG="files").stderr
            self.assertEqual("libpmucnt-opencl" in said, loaded)
        for library in "libpmucnt.so", "libpmucnt-opencl.so":
            self.assertNotIn(b"OpenCL", subprocess.check_output(["ldd", BUILD / "lib" / library]))


if __name__ == "__main__":
    main()
