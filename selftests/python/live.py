# SPDX-License-Identifier: GPL-2.0-only
"""Runs in a guest with the simulated PMU, for host/python_test.py. CPU 1 has an IPC of 1."""

import asyncio
import os
import subprocess
import threading
import time
import unittest
from pathlib import Path

import pmucnt


class WithoutTheModule(unittest.TestCase):
    def test_perf_takes_its_place(self):
        with pmucnt.Source() as source:
            self.assertEqual(source.kind, "perf")
            self.assertIn("not loaded", source.fallback)
            [interval] = source.intervals(0.3, count=1)
        self.assertAlmostEqual(interval["cpu1"].ipc, 1, delta=0.05)
        self.assertRaises(FileNotFoundError, pmucnt.Source, kind="Device")

    def test_what_is_not_counted_is_none(self):
        with pmucnt.Source(cpus=[1], events="cycles,stalled-cycles-frontend") as source:
            snapshot = source.read()
            row = source.between(snapshot, source.read()).total
        self.assertEqual(snapshot.cpus[1]["stalled-cycles-frontend"], (None, 0, "unsupported"))
        self.assertEqual((row.counts["stalled-cycles-frontend"], row.ipc), (None, None))

    def test_mistakes_are_named(self):
        self.assertRaisesRegex(OSError, "cycels", pmucnt.Source, events="cycels")
        self.assertRaisesRegex(ValueError, "once", pmucnt.Source, events="cycles,cycles")
        with pmucnt.Source() as source, pmucnt.Source() as other:
            self.assertRaisesRegex(OSError, "1 ms", source.subscribe, 1e-6)
            self.assertRaises(ValueError, source.subscribe, float("nan"))
            self.assertRaises(ValueError, source.between, other.read(), source.read())


class WithTheModule(unittest.TestCase):
    def setUp(self):
        subprocess.run(["modprobe", "pmucnt"], check=True)
        self.addCleanup(subprocess.run, ["rmmod", "pmucnt"], check=True)

    def test_snapshots(self):
        with pmucnt.Source() as source:
            earlier = source.read()
            time.sleep(0.3)
            interval = source.between(earlier, source.read(), per="machine")
        self.assertAlmostEqual(interval.total.ipc, 1.5, delta=0.05)
        self.assertAlmostEqual(interval.total.rates["cycles"] / 10e9, 1, delta=0.05)
        self.assertAlmostEqual(earlier.time_ns / 1e9, time.time(), delta=60)

    def test_subscriptions(self):
        for kind in "device", "netlink", "perf":
            with self.subTest(kind), pmucnt.Source(kind=kind) as source:
                self.assertIsNone(source.subscribe(86400).read(0.01))
                times = [it.time_ns for it, _ in zip(source.subscribe(0.05), range(3))]
                self.assertEqual(times, sorted(set(times)))

    def test_asyncio_goes_on_meanwhile_and_can_cancel(self):
        async def watch(source):
            return [it["cpu1"].ipc async for it in source.intervals(0.3, count=2)]

        async def both(source):
            idle = asyncio.ensure_future(source.subscribe(86400).__anext__())
            results = await asyncio.gather(watch(source), watch(source))
            idle.cancel()
            return results

        with pmucnt.Source() as source:
            first, second = asyncio.run(both(source))
        self.assertEqual([round(ipc, 1) for ipc in first + second], [1] * 4)

    def test_closing_ends_a_wait(self):
        source = pmucnt.Source()
        subscription = source.subscribe(86400)
        threading.Timer(0.2, source.close).start()
        self.assertRaisesRegex(ValueError, "closed", subscription.read)

    def test_cgroups(self):
        cgroup = Path("/sys/fs/cgroup/busy.service")
        cgroup.mkdir()
        self.addCleanup(cgroup.rmdir)
        with subprocess.Popen(["spin", "-c", "1", "busy"]) as busy:
            (cgroup / "cgroup.procs").write_text(str(busy.pid))
            os.sched_setaffinity(0, [0])
            try:
                with pmucnt.Source(cgroups=True) as source:
                    *_, interval = source.intervals(0.5, per="service", count=2)
            finally:
                busy.kill()
        row = interval["busy.service"]
        self.assertEqual(row.cgroup, "/busy.service")
        self.assertAlmostEqual(row.ipc, 1, delta=0.05)
        self.assertEqual(sum(row.counts["cycles"] for row in interval),
                         interval.total.counts["cycles"])


if __name__ == "__main__":
    unittest.main()
