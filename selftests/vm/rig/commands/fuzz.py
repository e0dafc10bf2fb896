# SPDX-License-Identifier: GPL-2.0-only
"""Run each of the fuzz TARGETS for TIME seconds, or for RUNS inputs from a fixed seed."""

import functools
import os
import re
import subprocess
import time

from .. import build, ktap, pool
from ..base import BUILD, JOBS, ROOT, RigError, install

OUT = BUILD / "fuzz"
SOURCES = ROOT / "selftests/fuzz"


def fuzz(name: str, report: ktap.Report) -> None:
    work = OUT / "work" / name
    (work / "corpus").mkdir(parents=True, exist_ok=True)
    runs = os.environ.get("RUNS")
    limit = ([f"-runs={runs}", "-seed=1"] if runs else
             [f"-max_total_time={os.environ.get('TIME', 20)}"])
    since = time.monotonic()
    # New inputs go to the first directory, so the seeds stay as they are.
    done = subprocess.run(
        ["setarch", "-R", OUT / "selftests/fuzz" / name, *limit, "-timeout=60", "-close_fd_mask=3",
         f"-artifact_prefix={work}/", work / "corpus", *SOURCES.glob(f"corpus/{name}")],
        cwd=work, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    seconds = time.monotonic() - since
    text = re.sub(r"^#\d+\s+(NEW|REDUCE|pulse).*\n", "", done.stderr, flags=re.M)
    ended = re.search(r"^Done (\d+) runs", text, re.M)
    if done.returncode == 0 and ended:
        report.add("fuzz", name, ktap.Result(text, seconds, 1, remark=f"{int(ended[1]):,} inputs"))
    else:
        report.add("fuzz", name, ktap.broken(text, f"see the input in {work}", seconds))


def main(argv: list[str]) -> int:
    known = sorted(path.stem for path in SOURCES.glob("*.c"))
    names = os.environ.get("TARGETS", "").replace(",", " ").split() or known
    for name in set(names) - set(known):
        raise RigError(f"no fuzz target '{name}'; there are {', '.join(known)}")
    install("fuzz.host")
    build.make(OUT, "CC=clang", "SANITIZE=address,undefined,fuzzer-no-link", "CFLAGS=-O1 -g",
               *(build.short(OUT) / "selftests/fuzz" / name for name in names))
    report = ktap.Report()
    pool.run_all((functools.partial(fuzz, name, report) for name in names), JOBS)
    return report.finish()
