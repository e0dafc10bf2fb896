# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
"""Stacks of programs without frame pointers, and the views and exports that are made of them."""

import os
import re
import shutil
import signal
from pathlib import Path

from profiles import PROFILE, WAYS, Sampling, column, own_stacks
from unittest_ktap import ROOT, main, wait_for

SOURCE = ROOT / "selftests/tools/frameless.c"
FOLDED = ["--format", "folded", "--inlines", "--weight", "samples"]
STEPS = 100_000_000


def line_of(text):
    return next(number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
                if text in line)


class Frameless(Sampling):
    def compile(self, *flags, source=SOURCE):
        self.build("-fomit-frame-pointer", "-D_GNU_SOURCE", "-pthread", *flags, source=source,
                   output="frameless")

    def sample(self, *ways, mode="dwarf"):
        """The buffer holds every sample, so none is lost while a busy host keeps us waiting."""
        self.profile("-F", "2999", "--call-graph", mode, "--buffer", 65536, "./frameless", STEPS,
                     *ways)

    def cut(self, function="worker"):
        """The share of stacks that were cut short, and the advice."""
        done = self.report("--include", f"function={function}")
        return (float(re.search(r"([\d.]+)% of the stacks", done.stdout)[1]),
                "".join(re.findall(r".*cut short.*", done.stderr)))


class Unwinding(Frameless):
    def test_every_way_is_followed(self):
        for flags in ["-pie"], ["-no-pie"], ["-fno-asynchronous-unwind-tables"]:
            self.compile(*flags)
            self.sample(*WAYS, "clock", mode=" DWARF, 8000")
            self.check_unwound(self.report(*FOLDED).stdout)
            self.assertEqual(self.cut(), (0, ""))

    def test_the_file_holds_no_copy_of_a_stack(self):
        self.compile()
        self.profile("--call-graph", "dwarf", "--no-names", "./frameless", 5 * STEPS, "plain",
                     env={"PATH": os.environ["PATH"], "SECRET": "on the stack"})
        data = (self.dir / "pmucnt.prof").read_bytes()
        self.assertNotIn(b"on the stack", data)
        self.assertLess(len(data), 4096 + 64 * self.samples())
        self.assertEqual(self.cut(), (0, ""))

    def test_the_default_buffer_grows_with_the_copy(self):
        if os.geteuid():
            self.skipTest("only root is sure to get the buffer that it asks for")
        for copy, mib in (4096, 1), (16384, 4), (65528, 16):
            maps = self.profile("--call-graph", f"dwarf,{copy}", "sh", "-c",
                                "cat /proc/$PPID/maps").stdout
            sizes = [int(end, 16) - int(start, 16)
                     for start, end in re.findall(r"(?m)^(\w+)-(\w+) .*perf_event", maps)]
            self.assertEqual(max(sizes) >> 20, min(mib, 2 ** (255 // os.cpu_count()).bit_length()))

    def test_a_running_process(self):
        self.compile()
        busy = self.start("./frameless", str(1000 * STEPS), "plain")
        self.profile("--call-graph", "dwarf", "-p", busy.pid, "-d", "500ms")
        self.assertEqual(set(own_stacks(self.report(*FOLDED).stdout, "inner")), {WAYS["plain"]})

    def test_the_loss_of_the_child_that_reads_tables_costs_one_file_at_most(self):
        self.compile()
        shutil.copy(self.dir / "frameless", self.dir / "second")
        os.mkfifo(self.dir / "go")
        profiler = self.start(*PROFILE, "--call-graph", "dwarf", "sh", "-c",
                              f"./frameless {STEPS} plain; read x <go; ./frameless {STEPS} clock; "
                              f"./second {STEPS} plain")
        children = Path(f"/proc/{profiler.pid}/task/{profiler.pid}/children")
        wait_for(lambda: len(children.read_text().split()) == 2, children.read_text)
        reader = int(children.read_text().split()[1])
        status = Path(f"/proc/{reader}/status")
        wait_for(lambda: "Uid:\t0\t" not in status.read_text(), lambda: "it is root")
        os.kill(reader, signal.SIGKILL)
        (self.dir / "go").write_text("\n")
        self.assertEqual(profiler.wait(), 0)
        self.assertIn("sized;worker", self.report(*FOLDED, "--include", "process=second").stdout)


class CutShort(Frameless):
    def test_without_frame_pointers(self):
        self.compile()
        self.sample("library", "thread", mode="fp")
        percent, advice = self.cut()
        self.assertEqual(percent, 100)
        self.assertIn("--call-graph dwarf", advice)

    def test_frame_pointers_are_enough_as_far_as_the_c_library(self):
        self.compile("-fno-omit-frame-pointer", "-s")
        self.sample("plain", "thread", mode="fp")
        self.assertLess(self.cut("[unknown]")[0], 2)

    def test_the_copy_is_too_short(self):
        self.compile()
        self.sample("deep")
        percent, advice = self.cut()
        self.assertEqual(percent, 100)
        self.assertIn("--call-graph dwarf,65528", advice)
        self.sample("deep", mode="dwarf,65528")
        self.assertEqual(self.cut(), (0, ""))
        self.assertIn("main;" + "deep;" * 24 + "worker", self.report(*FOLDED).stdout)

    def test_without_tables_frame_pointers_are_followed(self):
        for flag, whole in ("-fno-omit-frame-pointer", True), ("-ffixed-rbp", False):
            self.compile("-g0", "-fno-asynchronous-unwind-tables", flag)
            self.sample("thread")
            percent, advice = self.cut()
            self.assertEqual((percent, "unwind table" in advice), (0, False) if whole else
                             (100, True))

    def test_a_zero_in_a_register_is_not_the_start_of_the_thread(self):
        (self.dir / "zero.s").write_text(
            ".globl start\nstart: push %rbp; xor %ebp, %ebp; call renamed; pop %rbp; ret\n"
            ".section .note.GNU-stack\n")
        if os.uname().machine != "x86_64":
            self.skipTest("its assembly is for x86-64")
        self.compile("-Dmain=renamed", "zero.s", "-Wl,--defsym=main=start")
        self.sample("library")
        self.assertEqual(self.cut()[0], 100)

    def test_the_dynamic_loader_is_followed_to_its_start(self):
        self.profile("-F", "9999", "--call-graph", "dwarf", "sh", "-c",
                     "for i in $(seq 200); do /bin/true; done")
        done = self.report("--include", "object=ld-*")
        self.assertLess(float(re.search(r"([\d.]+)% of the stacks", done.stdout)[1]), 20)

    def test_nothing_is_said_of_stacks_that_were_not_asked_for(self):
        self.profile("--no-stacks", "hotspots", "20")
        done = self.report()
        self.assertNotIn("cut short", done.stdout + done.stderr)


class Views(Frameless):
    def setUp(self):
        super().setUp()
        shutil.copy(SOURCE, self.dir)
        self.compile(source=SOURCE.name)
        self.sample(*WAYS)

    def test_inlined_functions_with_and_without_the_binary(self):
        for _ in range(2):
            table = self.report().stdout
            self.assertRegex(table, r"(?m)^ *(9\d|100)\.\d\d .* inner \(inlined\)$")
            self.assertRegex(table, r"(?m)^ *0\.00 +(9\d|100)\.\d\d .* worker$")
            self.assertNotIn("inner", self.report("--no-inlines").stdout)
            self.assertEqual([(row["caller"], row["inlined"])
                              for row in self.rows("--inlines", "--callers", "inner")],
                             [("outer", "1")])
            self.assertEqual(self.samples("--inlines", "--include", "worker"),
                             self.samples("--include", "worker"))
            (self.dir / "frameless").unlink(missing_ok=True)

    def test_programs_get_the_functions_that_they_always_did(self):
        row = self.rows()[0]
        self.assertEqual((list(row)[-1], row["function"]), ("function", "worker"))
        self.assertNotIn("inner", self.report("--format", "folded").stdout)

    def test_threads(self):
        threads = {row["thread"]: row
                   for row in self.rows("--per", "thread", "--include", "worker")}
        self.assertEqual({name: (row["command"], row["pid"] == row["tid"])
                          for name, row in threads.items()},
                         {"frameless": ("frameless", True), "helper": ("frameless", False)})
        self.assertEqual(list(column(self.rows("--callers", "worker", "--include", "thread=help*"),
                                     "caller")), ["threaded"])

    def test_a_function_is_annotated_from_its_first_line_to_its_last(self):
        rows = self.rows("--annotate", " sized ")
        first = line_of("void sized(")
        self.assertEqual([int(row["line"]) for row in rows], list(range(first, first + 7)))
        self.assertEqual([row["source"] for row in rows if float(row["total_percent"]) > 1],
                         ["'\tworker();"])

    def test_a_file_is_annotated_whole_with_its_hottest_lines_first(self):
        rows = self.rows("--annotate", "frameless.c")
        self.assertEqual(len(rows), len(SOURCE.read_text().splitlines()))
        self.assertEqual({row["line"]: row["percent"] for row in rows if row["samples"] != "0"},
                         {row["line"]: row["percent"]
                          for row in self.rows("--per", "line", "--inlines")
                          if row["file"].endswith("frameless.c")})
        for call in "the call in outer", "the call in worker":
            self.assertGreater(float(rows[line_of(call) - 1]["total_percent"]), 90)
        hottest = self.report("--annotate", "frameless.c").stdout.split("Source\n")[1]
        self.assertRegex(hottest, r"^.* frameless.c +\d+ +(for \(unsigned long left|__asm__)")

    def test_sources_are_searched_for_and_may_be_untidy(self):
        clean = self.report("--annotate", "frameless.c").stdout
        (self.dir / "frameless.c").unlink()
        done = self.report("--annotate", "frameless.c")
        self.assertIn("give its directory with --source", done.stderr)
        self.assertIn(f" {line_of('the call in outer')}  -", done.stdout)

        (self.dir / "tree").mkdir()
        moved = self.dir / "tree/frameless.c"
        moved.write_bytes(b"\xef\xbb\xbf" + SOURCE.read_bytes().replace(b"\n", b"\r\n"))
        done = self.report("--annotate", "frameless.c", "--source", "/", "--source", "tree")
        self.assertEqual(done.stdout, clean)
        self.assertIn("its lines may have moved", done.stderr)
        moved.write_text("\x1b[2J")
        self.assertIn("\\x1b[2J", self.report("--annotate", "*.c", "--source", "tree").stdout)

    def test_gprof_shows_the_call_graph(self):
        self.gprof("gprof", "frameless")
        graph = self.gprof_callers("gprof", "frameless")
        for stack in WAYS.values():
            frames = stack.split(";")[:-2]
            for caller, callee in zip(frames, frames[1:-1]):
                self.assertEqual(list(graph[callee]), [caller])
        self.assertEqual(graph["worker"], column(self.rows("--callers", "worker"), "caller",
                                                 "samples"))
        self.assertIn("samples, not calls",
                      self.report("--format", "gmon", errors="replace").stderr)

    def test_pprof_gives_the_same_shares(self):
        (self.dir / "out.pb.gz").write_bytes(self.report("--format", "pprof", text=False).stdout)
        text = self.call("go", "tool", "pprof", "-top", "-nodefraction=0", "-nodecount=999",
                         "out.pb.gz", env=os.environ | {"HOME": str(self.dir)}).stdout
        self.assertIn("File: frameless\n", text)
        theirs = {name: (float(own), float(total)) for own, total, name in re.findall(
            r"(?m)^ *\S+ +([\d.]+)% +[\d.]+% +\S+ +([\d.]+)% +(\S+)", text)}
        ours = {row["function"]: row for row in self.rows("--inlines")}
        for name in set(";".join(WAYS.values()).split(";")):
            self.assertAlmostEqual(theirs[name][0], float(ours[name]["percent"]), delta=0.06)
            self.assertAlmostEqual(theirs[name][1], float(ours[name]["total_percent"]), delta=0.06)


if __name__ == "__main__":
    main()
