#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""The SVG of pmucnt report, and its use of memory, on made-up recordings."""

import re
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ET
from pathlib import Path

SVG = "{http://www.w3.org/2000/svg}"


def record(path, steps):
    with open(path, "wb") as out:
        subprocess.run(["make-recording", *steps.split()], stdout=out, check=True)
    return str(path)


def draw(path, *options):
    command = ["pmucnt", "report", "--format", "svg", *options, path]
    return subprocess.run(command, capture_output=True, check=True).stdout


def labels(svg):
    return [text.text for text in ET.fromstring(svg).iter(SVG + "text")]


def test_svg_is_self_contained(path):
    svg = draw(record(path, "4 100 jitter 100"))
    for element in ET.fromstring(svg).iter():
        assert element.tag.removeprefix(SVG) in ("svg", "title", "g", "rect", "path", "text")
    assert not re.search(rb"href|url\(|nan|inf", svg)
    assert {"cycles per second", "IPC", "IPC, by cpu", "cpu3", "5s"} <= set(labels(svg))


def test_svg_lines_show_the_values(path):
    svg = draw(record(path, "4 100 11"), "--per", "socket")
    lines = [p.get("d") for p in ET.fromstring(svg).iter(SVG + "path") if p.get("fill") == "none"]
    heights = []
    for line in lines:
        base, *rest = (float(y) for y in re.findall(r"(?:M[\d.]+ |V)([\d.]+)", line))
        assert len(rest) == 10 and len(set(rest)) == 1, line
        heights.append(base - rest[0])
    for panel, ratio in enumerate((3 / 7, 6 / 3.5, 2 / 0.5)):
        assert abs(heights[2 * panel] / heights[2 * panel + 1] / ratio - 1) < 0.01, heights


def test_svg_leaves_out_what_was_not_counted(path):
    svg = draw(record(path, "2 100 6 offline 5"))
    ends = {}
    for shade in next(ET.fromstring(svg).iter(SVG + "g")).iter(SVG + "path"):
        ends.update(re.findall(r"M\d+ ([\d.]+)H(\d+)", shade.get("d")))
    assert [ends[y] for y in sorted(ends, key=float)] == ["980", "540"], ends


def test_svg_stays_small(path):
    svg = draw(record(path, "1024 10 jitter 500"))
    assert len(svg) < 2_000_000, len(svg)
    assert any("mean of 8" in label for label in labels(svg))


def test_memory_does_not_grow_with_the_recording(path):
    peaks = []
    for count in (2_000, 20_000):
        record(path, f"64 10 jitter {count}")
        command = ["pmucnt", "report", "--format", "csv", "--per", "machine", "-i", str(path)]
        # The report cannot end while its last 64 KiB and more are unread.
        with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as report:
            for _ in range(count - 1_500):
                report.stdout.readline()
            status = Path(f"/proc/{report.pid}/status").read_text()
            peaks.append(int(re.search(r"VmHWM:\s*(\d+)", status)[1]))
            report.stdout.read()
        assert report.returncode == 0
    print(f"# peak KiB: {peaks}")
    assert peaks[1] < peaks[0] + 1024, peaks


def main():
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    failed = False
    print(f"KTAP version 1\n1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory() as directory:
            try:
                test(Path(directory, "test.rec"))
                print(f"ok {number} {test.__name__}")
            except AssertionError as error:
                print(f"# {error!r}\nnot ok {number} {test.__name__}")
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
