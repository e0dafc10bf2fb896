# SPDX-License-Identifier: GPL-2.0-only
# timeout: 600
"""pmucnt profile on this machine's clock: names, ways of ending, losses and exports."""

import os
import re
import shutil
import time
from pathlib import Path

from profiles import PROFILE, SHARES, Sampling, column, repeat
from unittest_ktap import ROOT, main, wait_for


class Names(Sampling):
    def test_pie_has_lines_and_calls(self):
        self.build("-fPIE", "-pie")
        self.check_lines(self.hotspots())
        self.check_calls()

    def test_fixed_address(self):
        self.build("-fno-PIE", "-no-pie")
        self.check_lines(self.hotspots())
        self.assertLessEqual(set(SHARES), set(self.gprof("gprof", "hotspots")))

    def test_shared_library(self):
        self.build("-shared", "-fPIC", output="libhot.so")
        self.call("cc", "-o", "hotspots", "-L.", "-lhot", "-Wl,-rpath,$ORIGIN")
        self.check_lines(self.hotspots())
        self.assertEqual(self.top(), ("libhot.so", "sixty"))
        self.assertIn("sixty", self.gprof("gprof", "libhot.so", "--include", "object=libhot.so"))

    def test_separate_debug_files(self):
        self.build("-Wl,--build-id=0xabcdef0123456789")
        self.call("objcopy", "--only-keep-debug", "hotspots", "kept")
        self.call("objcopy", "--strip-all", "--remove-section=.debug_*", "hotspots")
        shutil.copy(self.dir / "kept", self.dir / "linked.dbg")
        self.call("objcopy", "--add-gnu-debuglink=linked.dbg", "hotspots")
        printed = self.hotspots()
        self.check_lines(printed)

        (self.dir / "linked.dbg").unlink()
        self.assertEqual(self.top(), ("hotspots", ""))
        (self.dir / "debug/.build-id/ab").mkdir(parents=True)
        (self.dir / "kept").rename(self.dir / "debug/.build-id/ab/cdef0123456789.debug")
        self.check_lines(printed, "--symbols", "debug")

    def test_a_debug_file_needs_no_link_where_there_is_a_build_id(self):
        self.build()
        self.call("objcopy", "--only-keep-debug", "hotspots", "kept")
        self.call("objcopy", "--strip-all", "hotspots")
        printed = self.hotspots()
        (self.dir / ".debug").mkdir()
        for place in "hotspots.debug", ".debug/hotspots.debug", ".debug/hotspots":
            (self.dir / "kept").rename(self.dir / place)
            self.check_lines(printed)
            (self.dir / place).rename(self.dir / "kept")

    def test_a_debug_link_is_checked_by_its_sum_where_there_is_no_build_id(self):
        self.build("-Wl,--build-id=none")
        (self.dir / ".debug").mkdir()
        self.call("objcopy", "--only-keep-debug", "hotspots", ".debug/linked")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=.debug/linked", "hotspots")
        self.check_lines(self.hotspots())
        with (self.dir / ".debug/linked").open("ab") as file:
            file.write(b"x")
        self.assertEqual(self.top(), ("hotspots", ""))

    def test_a_fifo_in_place_of_a_debug_file_is_not_opened(self):
        self.build()
        shutil.copy(self.dir / "hotspots", self.dir / "twin")
        self.call("dwz", "-m", "shared", "hotspots", "twin")
        self.call("objcopy", "--only-keep-debug", "hotspots", "linked")
        self.call("objcopy", "--strip-all", "--add-gnu-debuglink=linked", "hotspots")
        self.check_lines(self.hotspots())
        for name, known in ("shared", True), ("linked", False):
            (self.dir / name).unlink()
            os.mkfifo(self.dir / name)
            self.assertEqual("sixty" in self.report("--per", "line", timeout=60).stdout, known)

    def test_a_binary_cut_short_under_the_report_is_an_error(self):
        self.build()
        self.hotspots()
        self.build("-shared", "-fPIC", "-D_GNU_SOURCE", output="cut.so",
                   source=ROOT / "selftests/profile/programs/cut.c")
        done = self.report(status=1, env=os.environ | {"LD_PRELOAD": str(self.dir / "cut.so")})
        self.assertIn("cut short", done.stderr)

    def test_a_name_that_expands_without_end_stays_as_it_is(self):
        refs = [f"S{digit}_" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"]
        doubling = "1AIiiE" + "".join(f"S_I{ref}{ref}E" for ref in refs)
        # The second is searched for a parameter pack before any of it is printed.
        for name in f"_Z1f{doubling}", f"_Z1fDpFv{doubling}E":
            self.build(f"-Dsixty={name}", "-Dthirty=_Z5otherv")
            self.hotspots()
            self.assertEqual([row["function"] for row in self.rows()[:2]], [name, "other()"])

    def test_lines_need_no_address_index(self):
        self.build()
        self.call("objcopy", "--remove-section=.debug_aranges", "hotspots")
        self.check_lines(self.hotspots())

    def test_another_build_gives_no_names(self):
        for flag in "-Wl,--build-id", "-Wl,--build-id=none":
            self.build(flag)
            self.hotspots()
            self.assertEqual(self.top(), ("hotspots", "sixty"))
            (self.dir / "old").mkdir(exist_ok=True)
            shutil.copy2(self.dir / "hotspots", self.dir / "old")
            self.build(flag, "-Dsixty=wrong")
            self.assertEqual(self.top(), ("hotspots", ""))
            self.assertIn("not the build that was sampled", self.report().stderr)
            self.assertEqual(self.top("--symbols", "old"), ("hotspots", "sixty"))

    def test_a_binary_replaced_while_sampling_lends_no_names(self):
        self.build()
        self.build("-Dsixty=wrong", output="next")
        self.profile("sh", "-c", "kill -STOP $PPID; ./hotspots 20; cat next >hotspots; "
                     "kill -CONT $PPID")
        self.assertEqual(self.top(), ("hotspots", ""))

    def test_cplusplus_and_rust(self):
        self.build("-Dsixty=_ZN2db3Row4scanEm", "-Dthirty=_ZN4core3fmt5write17h0123456789abcdefE",
                   "-Dten=_RNvCs1_4tool3run")
        self.hotspots()
        self.assertEqual(self.rows()[1]["function"], "core::fmt::write::h0123456789abcdef")
        self.assertEqual(self.rows()[2]["function"], "_RNvCs1_4tool3run")
        self.assertEqual(self.rows("--names", "full")[2]["function"], "tool::run")
        self.assertEqual(self.top("--include", "db::Row::scan")[1], "db::Row::scan(unsigned long)")
        self.assertRegex(self.report().stdout, r" db::Row::scan\n.* core::fmt::write\n")
        self.assertIn(" db::Row::scan(unsigned long)\n", self.report("--names", "full").stdout)
        self.assertEqual(self.top("--names", "Short ")[1], "db::Row::scan")
        self.assertEqual(self.top("--names", "mangled", "--include", "core::fmt::write")[1],
                         "_ZN4core3fmt5write17h0123456789abcdefE")

    def test_generated_code(self):
        self.build("-pthread", source=ROOT / "selftests/profile/programs/jit.c", output="jit")
        given = "generated <loop>"
        for when, name in ("early", given), ("late", given), ("stale", ""):
            os.unlink(self.profile("./jit", when).stdout.strip())
            self.assertEqual(self.top(), ("[jit]", name), when)

    def test_children_are_followed_under_their_own_names(self):
        self.build()
        shutil.copy(self.dir / "hotspots", self.dir / 'a "b",\x1b')
        self.profile("sh", "-c", './hotspots 20 & ./a* 20; wait')
        commands = column(self.rows("--per", "process", "--include", "sixty"), "command")
        self.assertEqual(set(commands), {"hotspots", 'a "b",\\x1b'})


class StoredNames(Sampling):
    def test_a_profile_outlives_its_binary(self):
        self.build("-Dthirty=_Z5otherv")
        self.profile("-F", "2999", "./hotspots", "40")
        folded = ["--format", "folded", "--weight", "period"]
        views = ["--per", "line"], folded, ["--callers", "ten"]
        before = [self.report(*view).stdout for view in views]
        self.assertIn("other()", before[1])
        for change in lambda: self.build("-Dsixty=wrong"), (self.dir / "hotspots").unlink:
            change()
            after = [self.report(*view) for view in views]
            self.assertEqual([(done.stdout, done.stderr) for done in after],
                             [(text, "") for text in before])

    def test_a_binary_that_goes_before_sampling_ends(self):
        self.build()
        printed = self.profile("-F", "2999", "sh", "-c", "./hotspots 200; rm hotspots").stdout
        self.check_lines(printed)
        self.check_calls()

    def test_a_process_that_ends_as_its_binary_is_opened(self):
        self.build()
        self.build("-shared", "-fPIC", "-D_GNU_SOURCE", output="late.so",
                   source=ROOT / "selftests/profile/programs/late.c")
        done = self.profile("-F", "2999", "./hotspots", 200,
                            env=os.environ | {"LD_PRELOAD": str(self.dir / "late.so")})
        self.assertIn("waited", done.stderr)
        self.assertEqual(self.top(), ("hotspots", "sixty"))

    def test_a_binary_that_is_rewritten_lends_no_names(self):
        self.build()
        self.build("-Dsixty=wrong", output="next")
        done = self.profile("sh", "-c", "./hotspots 200; cat next >hotspots")
        self.assertIn("hotspots: its names could not be stored", done.stderr)
        self.assertEqual(self.top(), ("hotspots", ""))

    def test_a_process_whose_first_thread_has_ended(self):
        self.build("-pthread", source=ROOT / "selftests/profile/programs/orphan.c", output="orphan")
        pid = self.start("./orphan").pid
        wait_for(lambda: "zombie" in Path(f"/proc/{pid}/status").read_text(), lambda: "it runs on")
        self.call("pmucnt", "profile", "-p", pid, "-d", "300ms")
        self.assertEqual(self.top(), ("orphan", "worker"))


class Endings(Sampling):
    def test_a_file_that_is_being_written_is_refused(self):
        first = self.start(*PROFILE, "-p", str(self.start("hotspots", "0").pid))
        self.wait_for_samples()
        self.assertIn(f"by process {first.pid}", self.profile("true", status=1).stderr)

    def test_a_deleted_file_was_not_written(self):
        said = self.profile("rm", "pmucnt.prof", status=1).stderr
        self.assertIn("was deleted", said)
        self.assertNotIn("wrote", said)

    def test_status_is_passed_on(self):
        self.profile("sh", "-c", "exit 7", status=7)
        self.profile("sh", "-c", "kill -9 $$", status=137)

    def test_nothing_is_overwritten_or_left_behind(self):
        old = self.dir / "pmucnt.prof"
        old.write_text("precious")
        self.assertIn("--force", self.call(*PROFILE, "touch", "ran", status=1).stderr)
        self.assertIn("cannot run", self.profile("./absent", status=1).stderr)
        self.profile("-o", "new", "./absent", status=1)
        self.assertEqual((old.read_text(), os.listdir(self.dir)), ("precious", [old.name]))

    def test_wrong_usage(self):
        for argv in ([], ["-F", "0", "true"], ["-F", "9", "-c", "9", "true"], ["-a", "-p", "1"],
                     ["-p", "x"], ["-e", "cycels", "true"], ["-d", "soon", "true"], ["--nope"],
                     *(["--call-graph", mode, "true"] for mode in ("lbr", "fp,8", "dwarf,65529")),
                     ["--call-graph", "dwarf", "--no-stacks", "true"],
                     ["--call-graph", "dwarf", "--buffer", "16", "true"]):
            self.assertEqual(self.call(*PROFILE, *argv, status=2).stderr.count("\n"), 1, argv)

    def test_duration_ends_the_command(self):
        self.profile("-d", "100ms", "hotspots", "0")

    def test_a_process_until_it_ends_or_we_are_stopped(self):
        for stop_profiler in True, False:
            (self.dir / "pmucnt.prof").unlink(missing_ok=True)
            busy = self.start("hotspots", "0")
            profiler = self.start(*PROFILE, "-p", str(busy.pid))
            self.wait_for_samples()
            (profiler if stop_profiler else busy).terminate()
            self.assertEqual(profiler.wait(), 0)
            busy.kill()
            self.assertEqual(list(column(self.rows("--per", "process"), "pid")), [str(busy.pid)])

    def test_kill_9_leaves_what_was_written(self):
        profiler = self.start(*PROFILE, "-p", str(self.start("hotspots", "0").pid))
        self.wait_for_samples()
        before = self.samples()
        profiler.kill()
        profiler.wait()
        self.assertGreaterEqual(self.samples(), before)

    def test_a_full_disk_is_an_error_but_the_command_finishes(self):
        done = self.profile("-o", "/dev/full", "sh", "-c", "sleep 0.2; echo done", status=1)
        self.assertEqual(done.stdout, "done\n")
        self.assertIn("No space left on device", done.stderr)

    def test_lost_samples_are_reported(self):
        # The second run's last sample comes when there is no room left to announce the loss.
        for after in "hotspots 100", "true":
            done = self.profile("--buffer", "4", "-F", "9999", "sh", "-c",
                                f"kill -STOP $PPID; hotspots 100; kill -CONT $PPID; {after}")
            lost = re.search(r"(\d+) lost", done.stderr)[1]
            self.assertGreater(int(lost), 0)
            report = self.report()
            self.assertIn(f", {lost} lost\n", report.stdout)
            self.assertIn(f"{lost} samples were lost", report.stderr)


class Exports(Sampling):
    def test_gprof_agrees_also_past_65535_in_a_bin(self):
        self.build()
        self.hotspots()
        own = self.rows("--include", "object=hotspots")
        # No loop is longer than 16 bins.
        copies = 16 * 65536 // int(own[0]["samples"]) + 1
        many = self.dir / "many"
        repeat(self.dir / "pmucnt.prof", many, copies)
        read = self.gprof("gprof", "hotspots", many)
        for row in own[:3]:
            percent, seconds = read[row["function"]]
            self.assertAlmostEqual(percent, float(row["percent"]), delta=0.1)
            self.assertAlmostEqual(seconds / copies / int(row["period"]) * 1e9, 1, delta=0.01)

    def test_folded_stacks_say_what_they_count(self):
        self.profile("hotspots", "20")
        self.assertIn("nanoseconds, not samples", self.report("--format", "folded").stderr)
        lines = self.report("--format", "folded", "--weight", "samples").stdout.splitlines()
        self.assertEqual(sum(int(line.split()[-1]) for line in lines), self.samples())

    def test_a_time_of_day_selects(self):
        before = time.strftime("%H:%M:%S", time.localtime(time.time() - 1))
        self.profile("hotspots", "20")
        self.assertEqual(self.samples("--from", before), self.samples())
        self.assertIn("is selected", self.report("--to", before, status=1).stderr)

    def test_two_events_and_no_stacks(self):
        self.profile("-e", "page-faults:u", "--no-stacks", "hotspots", "20")
        self.assertIn("such as page-faults:u", self.report().stderr)
        self.assertEqual(self.rows("-e", "Faults:U")[0]["event"], "page-faults:u")
        self.assertIn("no stacks", self.report("--callers", "sixty", status=1).stderr)


if __name__ == "__main__":
    main()
