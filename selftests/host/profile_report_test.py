# SPDX-License-Identifier: GPL-2.0-only
"""pmucnt report on a version 1 profile, made in a ppc64le guest, that every version must open."""

import json

from profiles import HEADER_SIZE, Case, column, repeat
from unittest_ktap import ROOT, main

FIXTURES = ROOT / "selftests/profile/data"
V1 = FIXTURES / "v1.prof"
BLOCK_MAGIC = b"\xb9pmb"


class Fixture(Case):
    def test_reads_as_it_always_did(self):
        # The other processes' binaries might be on this machine, and would then give names.
        self.assertEqual(self.report(V1, "--format", "folded", "--include", "process=demo").stdout,
                         (FIXTURES / "v1.folded").read_text())
        self.assertEqual(self.report(V1).stdout.splitlines()[0], "834 samples of cycles, 1832 lost")
        self.assertIn("of cpu-clock (time, not cycles)", self.report(V1, "-e", "cpu-clock").stdout)
        self.assertEqual(column(self.rows(V1, "--per", "cgroup"), "cgroup"), {"/demo": 100})
        # One of these wrote its perf map before it ran, and the other after.
        self.assertEqual(len(self.rows(V1, "--per", "process", "--include", "stack=generated*")), 2)

    def test_json_has_the_keys_of_csv(self):
        for view in "function", "line", "object", "process", "thread", "cgroup", "cpu":
            rows = self.rows(V1, "--per", view)
            lines = self.report(V1, "--per", view, "--format", "json").stdout.splitlines()
            self.assertEqual([list(json.loads(line)) for line in lines], [list(r) for r in rows])
            self.assertEqual(sum(int(row["samples"]) for row in rows), self.samples(V1))

    def test_files_are_summed(self):
        once = column(self.rows(V1), "function", "period")
        thrice = column(self.rows("-i", V1, "-i", V1, V1), "function", "period")
        self.assertEqual(thrice, {name: 3 * period for name, period in once.items()})

    def test_selections_split_the_samples(self):
        for one, other in ((["--include", "stack=generated*"], ["--exclude", "stack=generated*"]),
                           (["--include", "object=[kernel]"], ["--exclude", "object=[kernel]"]),
                           (["--to", "200ms"], ["--from", "0.2 s"]),
                           (["--to", "-10s"], ["--from", "-10s"]),
                           (["-C", "0"], ["-C", "1-9"])):
            self.assertEqual(self.samples(V1, *one) + self.samples(V1, *other), self.samples(V1))
        self.assertEqual(self.samples(V1, "--from", "2001-01-01T00:00:00Z"), self.samples(V1))

    def test_having_nothing_to_show_is_explained(self):
        for argv, why in ((["--include", "absent"], "is selected"),
                          (["--to", "2001-01-01T00:00:00Z"], "is selected"),
                          (["--callers", "absent"], "no sampled function"),
                          (["-e", "branches"], "not of branches"),
                          (["--format", "gmon"], "program or library"),
                          (["--annotate", "absent"], "lines need -g"),
                          (["--annotate", "f", "--source", "absent"], "No such file"),
                          (["-e", "cycles,instructions"], "both events"),
                          (["absent"], "No such file"),
                          ([FIXTURES / "v1.folded"], "not a file of pmucnt")):
            done = self.report(V1, *argv, status=1)
            self.assertIn(why, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_wrong_usage(self):
        for argv in (["--per", "socket"], ["--format", "svg"], ["--include", "lines=3"],
                     ["--per", "line", "--format", "folded"], ["--from", "2s", "--to", "1s"],
                     ["--from", "noon"], ["--exclude", "x" * 2000], ["-e", "cycles,cs"],
                     ["--source", "."], ["--annotate", " "], ["--annotate", "f", "--per", "cpu"],
                     ["--inlines", "--no-inlines"], ["--format", "gmon", "--inlines"]):
            self.assertEqual(self.report(V1, *argv, status=2).stderr.count("\n"), 1, argv)

    def test_damage_costs_only_its_block(self):
        data = V1.read_bytes()
        starts = [at for at in range(len(data)) if data.startswith(BLOCK_MAGIC, at)]
        whole, changed = self.samples(V1), self.dir / "changed"
        missing = 0
        for start, end in zip(starts, starts[1:] + [len(data)]):
            changed.write_bytes(data + data[HEADER_SIZE:end - 1])
            self.assertIn(f"at byte {len(data) + start - HEADER_SIZE}", self.report(changed).stderr)
            self.assertEqual(self.samples(changed, "-e", "cycles"), whole + missing)

            changed.write_bytes(data[:end - 1] + bytes([data[end - 1] ^ 1]) + data[end:])
            self.assertIn(f"at byte {start};", self.report(changed).stderr)
            missing += whole - self.samples(changed, "-e", "cycles")
        self.assertEqual(missing, whole)

    def test_memory_does_not_grow_with_the_samples(self):
        peaks = []
        for copies in 30, 300:
            repeat(V1, self.dir / "long", copies)
            # The peak outlives exec, so start from a small process.
            peaks.append(int(self.call("time", "-f", "%M", "pmucnt", "report", "long")
                             .stderr.split()[-1]))
        self.assertLess(peaks[1], peaks[0] + 1024)


if __name__ == "__main__":
    main()
