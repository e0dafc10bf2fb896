# SPDX-License-Identifier: GPL-2.0-only
"""Run the guests' tests under gcov, and report the lines that none of them reached."""

import collections
import json
import shutil
from pathlib import Path

from .. import kernels, ktap
from ..base import BUILD, ROOT, run
from . import test

OUT = BUILD / "coverage"
DATA = OUT / "data"
AREAS = ("kmod", "lib", "cli")
# Only the debug kernel can count the module's lines, so it takes these guests' tests of the module.
TWINS = {"x86_64": "debug-sim", "arm64-isolated": "debug-isolated"}

Counts = dict[Path, collections.Counter[int]]


def add(counts: Counts, data: Path) -> None:
    """Add one file, which lies at DATA/BOOT/ followed by the path of its object."""
    notes = Path("/", *data.relative_to(DATA).parts[1:]).with_suffix(".gcno")
    if not notes.exists() or not data.stat().st_size:
        return
    data.with_suffix(".gcno").symlink_to(notes)
    for unit in map(json.loads, run("gcov", "--json-format", "--stdout", data).splitlines()):
        for file in unit["files"]:
            # The module is compiled through links, and its kernel's headers by relative paths.
            source = (ROOT / file["file"]).resolve()
            if source.exists() and any(source.is_relative_to(ROOT / area) for area in AREAS):
                for line in file["lines"]:
                    counts[source.relative_to(ROOT)][line["line_number"]] += line["count"]


def summary(name: object, files: list[collections.Counter[int]]) -> str:
    total = sum(map(len, files))
    hit = sum(count > 0 for lines in files for count in lines.values())
    return f"{str(name):40} {hit:6} of {total:6} lines" + (f" {hit / total:7.1%}" if total else "")


def make_plan() -> test.Plan:
    """The guests' tests, without those that only repeat them on another kernel."""
    plan = {place: tests for place, tests in test.make_plan().items()
            if place.partition("@")[2] in (kernels.DEFAULT, "debug")}
    for guest, twin in TWINS.items():
        for one in plan.get(f"{guest}@{kernels.DEFAULT}", []):
            if one.name.startswith("kmod/") and one not in plan.setdefault(f"{twin}@debug", []):
                plan[f"{twin}@debug"].append(one)
    return plan


def main(argv: list[str]) -> int:
    shutil.rmtree(DATA, ignore_errors=True)
    report = ktap.Report()
    test.execute(make_plan(), report, ["--coverage", "--out", str(DATA)])

    counts: Counts = collections.defaultdict(collections.Counter)
    for data in DATA.rglob("*.gcda"):
        add(counts, data)
    with (OUT / "missed.txt").open("w") as missed:
        for source, lines in sorted(counts.items()):
            print(summary(source, [lines]))
            text = (ROOT / source).read_text().splitlines()
            missed.writelines(f"{source}:{number}:{text[number - 1]}\n"
                              for number in sorted(lines) if not lines[number])
    for area in AREAS:
        print(summary(f"all of {area}/", [counts[key] for key in counts if key.parts[0] == area]))
    print(f"The lines that were not reached are in {OUT}/missed.txt")
    return report.finish()
