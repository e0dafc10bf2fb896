# SPDX-License-Identifier: GPL-2.0-only
# suite: slow
# timeout: 1500
"""The rig fails when it should, and selftests/vm/run keeps its contract."""

import pathlib
import subprocess
import sys
import tempfile
import traceback

from planted import planted

VM = pathlib.Path(__file__).resolve().parents[1] / "vm"
sys.path.insert(0, str(VM))

from rig import ktap, machine  # noqa: E402


def guest(*argv):
    return subprocess.run([VM / "run", "--cpus", "2", *argv], capture_output=True)


def test_ktap_is_judged_strictly():
    for output, status, want in (
        ("1..2\nok 1 a\nok 2 b # SKIP why\n", 0, (1, 0, 1)),
        ("1..0 # SKIP why\n", 4, (0, 0, 1)),
        ("1..2\nok 1 a\nnot ok 2 b\n", 0, (1, 1, 0)),
        ("1..2\nok 1 a\n", 0, (1, 1, 0)),
        ("ok 1 a\n", 0, (1, 1, 0)),
        ("1..1\nok 1 a\n", 139, (1, 1, 0)),
        ("1..1\nok 1 a\n", 4, (1, 1, 0)),
        ("1..0\n", 0, (0, 1, 0)),
        ("", 0, (0, 1, 0)),
    ):
        result = ktap.judge(output, status)
        assert (result.passed, len(result.failures), len(result.skips)) == want, (output, status)


def test_token_is_found_however_the_bytes_arrive():
    stream = b"a\0b\0tok\0\0token1\0token2"
    for size in range(1, len(stream) + 1):
        first, second = bytearray(), bytearray()
        line = machine.Line(b"\0token", first.extend, second.extend)
        for at in range(0, len(stream), size):
            line.feed(stream[at:at + size])
        assert (first, second, line.sinks) == (b"a\0b\0tok\0", b"1", []), size


def test_command_output_status_and_files_come_back_exactly():
    data = bytes(range(256)) * 64
    with tempfile.TemporaryDirectory() as name:
        pathlib.Path(name, "in").write_bytes(data)
        done = guest("--copy", name, "--out", name, "--", "sh", "-c",
                     'cat /mnt/in; cp /mnt/in /out/back; echo "$0" >&2; exit 7', "it's $HOME")
        assert done.returncode == 7, done.stderr
        assert done.stdout == data
        assert done.stderr.endswith(b"it's $HOME\n"), done.stderr
        assert pathlib.Path(name, "back").read_bytes() == data


def test_guest_that_stops_early_fails():
    done = guest("--", "poweroff", "-f")
    assert done.returncode == 125 and b"without its end token" in done.stderr, done


def test_timeout_exits_124():
    done = guest("--timeout", "1", "--", "sleep", "1000")
    assert done.returncode == 124 and b"timed out" in done.stderr, done


def test_wrong_usage_is_one_line():
    for argv in (["--arch", "vax"], ["--guest", "none"], ["--cpus", "0"], ["--copy", "/none"]):
        done = guest(*argv, "--", "true")
        assert done.returncode == 2 and done.stderr.count(b"\n") == 1, done


def test_hang_and_empty_test_fail_and_the_sound_ones_pass():
    results = planted("x86_64", "sound", "sound", "nothing", "hang")
    assert [result.failures for result in results] == [
        [], [], ["ran no test"], ["the guest timed out"]], results
    assert [result.passed for result in results] == [1, 1, 0, 0]


def main():
    tests = [(name, test) for name, test in globals().items() if name.startswith("test_")]
    print(f"KTAP version 1\n1..{len(tests)}")
    failed = False
    for number, (name, test) in enumerate(tests, 1):
        try:
            test()
            print(f"ok {number} {name}", flush=True)
        except Exception:
            failed = True
            print(*(f"# {line}" for line in traceback.format_exc().splitlines()), sep="\n")
            print(f"not ok {number} {name}", flush=True)
    return failed


sys.exit(main())
