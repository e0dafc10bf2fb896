# SPDX-License-Identifier: GPL-2.0-only
"""Application counters as compilers and other programs' parsers see them."""

import csv
import ctypes
import io
import json
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import time
import traceback

TOP = pathlib.Path(__file__).resolve().parents[2]
BUILD = (TOP / os.environ.get("O", "build")).resolve()
LINK = [f"-L{BUILD}/lib", f"-Wl,-rpath,{BUILD}/lib", "-lpmucnt"]
STRICT = ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", f"-I{TOP}/include"]

MACROS = r"""
#include <pmucnt/region.h>

static int work(int n)
{
    PMUCNT_REGION("g", "outer");
    PMUCNT_REGION("g", "inner");

    PMUCNT_COUNT("g", "count", ++n);
    PMUCNT_RECORD("g", "value", ++n);
    PMUCNT_COUNT_UNIT("sizes", "part", PMUCNT_UNIT_BYTES, n + 1);
    PMUCNT_COUNT_TOTAL("sizes", "whole", PMUCNT_UNIT_BYTES, 6 * n);
    for (int i = 0; i < 2; i++)
        PMUCNT_GAUGE("g", "level", PMUCNT_UNIT_TIME, 9 - i);
#ifdef __cplusplus
    throw n;
#else
    return n;
#endif
}

int main(void)
{
    int n;

    PMUCNT_BEGIN("g", "main");
#ifdef __cplusplus
    try { n = work(0); } catch (int thrown) { n = thrown; }
#else
    n = work(0);
#endif
    PMUCNT_END("g", "main");
    return n;
}
"""

# A name, and how CSV and JSON give it back.
NAMES = [
    (b'say "hi", twice', 'say "hi", twice', 'say "hi", twice'),
    (b"=1+1", "'=1+1", "=1+1"),
    (b"two\nlines", "two\nlines", "two\nlines"),
    (b"\x1b[2J\x07", "\\x1b[2J\\x07", "\x1b[2J\x07"),
    ("größe/日本".encode(), "größe/日本", "größe/日本"),
    (b"%s%n\\", "%s%n\\", "%s%n\\"),
    (b"\xff", "\\xff", "\ufffd"),
]


def child(scenario):
    """Count through the shared library, as another language would."""
    lib = ctypes.CDLL(str(BUILD / "lib/libpmucnt.so"))
    handle = ctypes.c_void_p()
    for name, _, _ in NAMES:
        assert lib.pmucnt_region_register(name, name, ctypes.byref(handle)) == 0
        lib.pmucnt_region_begin(handle)
        lib.pmucnt_region_end(handle)
        lib.pmucnt_workload_report(handle, ctypes.c_uint64(1000), ctypes.c_uint64(3500))
    if scenario == "open":
        lib.pmucnt_region_begin(handle)
        time.sleep(0.01)
    if scenario == "nested":
        subprocess.run([sys.executable, __file__, "plain"], check=True)
    if scenario == "sigpipe":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if scenario == "fork" and os.fork():
        os.wait()
    if scenario.startswith("watch"):
        subprocess.run([BUILD / "bin/pmucnt", "counters", "--format", scenario[6:],
                        str(os.getpid())], check=True)


def run_child(scenario, **env):
    return subprocess.run([sys.executable, __file__, scenario], env={**os.environ, **env},
                          capture_output=True, check=True)


def reports(form):
    done = run_child(f"watch-{form}", PMUCNT_REPORT=form, PMUCNT_INSTRUMENTS="wall_clock_timer")
    return done.stdout.decode(), done.stderr.decode()


def test_names_stay_text_in_csv(_):
    for text in reports("csv"):
        rows = list(csv.DictReader(io.StringIO(text, newline="")))
        assert sorted((r["group"], r["name"], r["count"]) for r in rows) == \
            sorted((name, name, "1") for _, name, _ in NAMES), rows


def test_names_stay_text_in_json(_):
    for text in reports("json"):
        rows = [json.loads(line) for line in text.splitlines()]
        assert sorted((r["group"], r["name"], r["count"]) for r in rows) == \
            sorted((name, name, 1) for _, _, name in NAMES), rows


def test_names_stay_text_on_a_terminal(_):
    for text in reports("table"):
        lines = text.split("\n")
        assert len(lines) == 4 + len(NAMES) and all(map(str.isprintable, lines)), text


def test_trace(tmp):
    run_child("plain", PMUCNT_TRACE=f"{tmp}/trace")
    trace = json.loads((tmp / "trace").read_text(encoding="utf-8"))
    phases = {phase: [e for e in trace["traceEvents"] if e["ph"] == phase] for phase in "Xbe"}
    for events in phases.values():
        assert [e["name"] for e in events] == [name for _, _, name in NAMES]
    for before, after in zip(phases["X"], phases["X"][1:]):
        assert 0 < before["ts"] <= before["ts"] + before["dur"] <= after["ts"] + 0.001
    for begin, end in zip(phases["b"], phases["e"]):
        assert (begin["ts"], end["ts"], begin["id2"]) == (1, 3.5, end["id2"])
    assert trace["metadata"]["dropped_spans"] == 0


def test_a_child_reports_to_its_own_file(tmp):
    run_child("fork", PMUCNT_REPORT="json", PMUCNT_REPORT_FILE=f"{tmp}/%p.json")
    calls = []
    for path in tmp.iterdir():
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        assert {r["pid"] for r in rows} == {int(path.stem)}
        calls.append({r["count"] for r in rows})
    assert calls in ([{0}, {1}], [{1}, {0}]), calls


def test_a_region_that_is_open_at_exit_has_its_cost_so_far(_):
    done = run_child("open", PMUCNT_REPORT="json", PMUCNT_INSTRUMENTS="wall_clock_timer")
    row, = [r for r in map(json.loads, done.stderr.splitlines()) if r["state"] != "ok"]
    assert (row["state"], row["count"], row["open"]) == ("partial", 1, 1), row
    assert row["value"] == row["self"] >= 10**7, row


def test_a_report_into_a_closed_pipe_does_not_kill_the_program(_):
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run([sys.executable, __file__, "sigpipe"], stderr=writing, check=True,
                   env={**os.environ, "PMUCNT_REPORT": "table"})
    os.close(writing)


def test_a_second_program_leaves_the_report_of_the_first(tmp):
    done = run_child("nested", PMUCNT_REPORT="json", PMUCNT_REPORT_FILE=f"{tmp}/report")
    pid, = {json.loads(line)["pid"] for line in (tmp / "report").read_bytes().splitlines()}
    assert f"being written by process {pid}".encode() in done.stderr, done.stderr


def test_the_example_is_cplusplus_too(_):
    for compiler in "g++", "clang++":
        subprocess.run([compiler, "-xc++", "-std=c++11", "-fsyntax-only", *STRICT,
                        TOP / "Documentation/examples/toy-compiler.c"], check=True)


def test_macros_in_c_and_cplusplus(tmp):
    for compiler in (["cc", "-xc", "-std=c99"], ["c++", "-xc++", "-std=c++11"]):
        build = [*compiler, *STRICT, "-", "-o", tmp / "macros"]
        subprocess.run([*build, *LINK], input=MACROS, text=True, check=True)
        done = subprocess.run([tmp / "macros"], env={"PMUCNT_REPORT": "json"}, capture_output=True)
        rows = {r["name"]: r for r in map(json.loads, done.stderr.splitlines())}
        assert done.returncode == 2
        assert (rows["count"]["value"], rows["value"]["max"]) == (1, 2)
        assert [rows["part"][key] for key in ("value", "unit", "percent")] == [3, "bytes", 25]
        assert [rows["level"][key] for key in ("value", "unit", "kind")] == [8, "ns", "gauge"]
        assert [rows[name]["count"] for name in ("main", "outer", "inner")] == [1, 1, 1]

        # Switched off, they need no library and evaluate nothing.
        subprocess.run([*build, "-DPMUCNT_DISABLE"], input=MACROS, text=True, check=True)
        assert subprocess.run([tmp / "macros"]).returncode == 0


def test_nothing_is_set_up_before_first_use(_):
    lib = ctypes.CDLL(str(BUILD / "lib/libpmucnt.so"))
    maps = pathlib.Path("/proc/self/maps")
    assert "memfd:pmucnt" not in maps.read_text()
    assert lib.pmucnt_app_publish() == 0
    assert "memfd:pmucnt" in maps.read_text()


def test_the_manual_quotes_the_example(_):
    manual = (TOP / "Documentation/applications.md").read_text(encoding="utf-8")
    source = (TOP / "Documentation/examples/toy-compiler.c").read_text(encoding="utf-8")
    quoted = manual.split("## An example")[1].split("```c\n")[1].split("```")[0]
    assert quoted and set(quoted.splitlines()) <= set(source.splitlines())


def main():
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    failed = False
    print(f"KTAP version 1\n1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        try:
            with tempfile.TemporaryDirectory() as tmp:
                test(pathlib.Path(tmp))
            print(f"ok {number} {test.__name__}", flush=True)
        except Exception:
            print("# " + traceback.format_exc().replace("\n", "\n# "))
            print(f"not ok {number} {test.__name__}", flush=True)
            failed = True
    return failed


if __name__ == "__main__":
    sys.exit(child(sys.argv[1]) if sys.argv[1:] else main())
