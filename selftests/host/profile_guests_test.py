# SPDX-License-Identifier: GPL-2.0-only
# suite: slow
# timeout: 900
"""Profiles on emulated PMUs find known shares, and read the same here as in the guest."""

from profiles import CALLERS, SHARES, WAYS, Case, column
from unittest_ktap import VM, main

SCRIPT = """set -e
cd /out
# Emulated interrupts are so slow that the kernel would throttle them.
echo 0 >/proc/sys/kernel/perf_cpu_time_max_percent
cp "$(command -v hotspots)" .
pmucnt profile -e {events} {options} -- hotspots {rounds} 100003 >lines
pmucnt report --format csv --include object=hotspots >first.csv 2>/dev/null
# Emulated unwinding cannot keep up, so the buffer holds every sample. Of instructions they are few.
pmucnt profile -e {last} {options} --call-graph dwarf --buffer 16384 -o /tmp/unwound -- \\
    frameless {steps} {ways} clock
pmucnt report /tmp/unwound --format folded --inlines --exclude object=[kernel] >unwound 2>/dev/null
"""


class Guests(Case):
    def check(self, guest, gprof, events, options, rounds, steps, only=()):
        script = SCRIPT.format(events=",".join(events), last=events[-1], options=options,
                               rounds=rounds, steps=steps, ways=" ".join(WAYS))
        self.call(VM, *guest, "--out", self.dir, "--", "sh", "-c", script)
        here = ["-i", "pmucnt.prof", "--symbols", ".", *only]

        for event in events:
            rows = self.rows(*here, "-e", event)
            shares = column(rows, "function")
            read = self.gprof(gprof, "hotspots", *here, "-e", event)
            print(f"# {guest[1]} {event}:", *(f"{shares[f]}/{read[f][0]}" for f in SHARES))
            self.assertEqual(rows[0]["event"], event)
            for function, share in SHARES.items():
                self.assertAlmostEqual(shares[function], share, delta=3)
                self.assertAlmostEqual(read[function][0], share, delta=3)

        callers = self.gprof_callers(gprof, "hotspots")
        self.assertEqual({name: list(callers[name]) for name in CALLERS},
                         {name: [caller] for name, caller in CALLERS.items()})
        self.check_unwound((self.dir / "unwound").read_text())
        self.check_lines((self.dir / "lines").read_text(), *here)
        self.check_calls(*here)
        # The guest's C library is not here, so only the program's own functions are compared.
        theirs = (self.dir / "first.csv").read_text().splitlines()
        ours = self.report(*here, "--format", "csv", "--include", "object=hotspots").stdout
        for function in SHARES:
            self.assertIn(next(row for row in theirs if function in row.split(",")), ours)

    def test_ppc64le(self):
        self.check(["--guest", "ppc64le", "--cpus", "2"], "powerpc64le-linux-gnu-gprof",
                   ["instructions"], "-c 200003", 100, 5000000)

    # Emulated timer interrupts take a third of these CPUs' time, so the kernel is left out, with
    # the samples that slip into it. The period does not divide a round, or it would keep in step.
    def check_x86(self, guest):
        self.check(["--guest", guest, "--cpus", "2"], "gprof", ["cycles:u", "instructions:u"],
                   "-c 700001", 300, 20000000, only=["--exclude", "object=[kernel]"])

    def test_intel(self):
        self.check_x86("intel")

    def test_amd(self):
        self.check_x86("amd")

    def test_arm64(self):
        self.check(["--guest", "arm64-up"], "aarch64-linux-gnu-gprof",
                   ["cycles", "instructions"], "", 300, 20000000)
        # This emulator takes one cycle for each instruction.
        ipc = column(self.rows("--symbols", ".", "--include", "sixty")[:1], "function", "ipc")
        self.assertAlmostEqual(ipc["sixty"], 1, delta=0.1)


if __name__ == "__main__":
    main()
