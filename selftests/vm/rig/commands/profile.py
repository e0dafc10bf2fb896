# SPDX-License-Identifier: GPL-2.0-only
"""Say in which functions the instructions of each benchmark row are. See performance.md.

The arguments are those of selftests/vm/run, for a command that leaves formulas in /out/rows.
"""

import gzip
import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from .. import assets, symbols
from ..arch import ARCHES
from ..base import BUILD, VM, cached, run
from ..debian import HOST_RELEASE, is_elf
from ..symbols import Function
from . import guest

Costs = defaultdict[Function, float]

ARCH = ARCHES["arm64"]
KERNEL_START = 1 << 63
# Functions with less than this share of a row are not listed.
LEAST_SHARE = float(os.environ.get("LEAST_PERCENT") or 1) / 100


def programs() -> symbols.Programs:
    packages = ["libc6", "libc6-dbg"]
    libc = cached("libc-symbols", (HOST_RELEASE, packages),
                  lambda root: assets.unpack_tree(ARCH, packages, root))
    ours = BUILD if ARCH.native else BUILD / ARCH.name
    paths = [*libc.glob(f"usr/lib/{ARCH.multiarch}/*.so.*"),
             *(path for name in ("libnl-3", "libmicrohttpd")
               for path in assets.sysroot(ARCH).glob(f"usr/lib/{ARCH.multiarch}/{name}.so.*")),
             *(path for name in ("bin", "lib", "libexec", "selftests/bench")
               for path in (ours / name).rglob("*"))]
    return symbols.Programs((path for path in paths if path.is_file() and is_elf(path)),
                            libc / "usr/lib/debug")


def read_windows(out: Path) -> dict[int, Costs]:
    listing = gzip.decompress((out / "kallsyms.gz").read_bytes()).decode()
    kernel = symbols.of_kallsyms(re.sub(r".*\]\n", "", listing), "kernel")
    modules = {int(path.suffix[1:]): symbols.of_kallsyms(path.read_text(), "pmucnt.ko")
               for path in out.glob("module.*")}
    user = programs()
    windows: dict[int, Costs] = {number: defaultdict(float) for number in modules}
    for line in (out / "blocks").read_text().splitlines():
        number, address, page, count = map(int, line.split())
        # Modules lie below the kernel.
        function = (user.at(address, page) if address < KERNEL_START else
                    kernel.at(address) or modules[number].at(address))
        windows[number][function or ("other", "[unknown]")] += count
    return windows


def work_out(formula: str, windows: dict[int, Costs]) -> Costs:
    """A formula is a weighted sum of windows. Each weight is its value with that window alone."""
    costs: Costs = defaultdict(float)
    for number in set(map(int, re.findall(r"w\[(\d+)\]", formula))):
        weight = eval(formula, {"w": defaultdict(int, {number: 1})})
        for function, count in windows[number].items():
            costs[function] += weight * count
    return costs


def show(title: str, costs: Costs) -> None:
    total = sum(costs.values())
    places: defaultdict[str, float] = defaultdict(float)
    for (place, _), cost in costs.items():
        places[place] += cost

    def line(cost: float, name: str) -> None:
        if abs(cost) >= abs(total) * LEAST_SHARE:
            print(f"{cost:12,.0f} {cost / total:6.1%}  {name}")

    print(f"\n{total:12,.0f} {'':6}  {title}")
    for place in sorted(places, key=lambda name: -places[name]):
        line(places[place], place)
        for function in sorted(costs, key=lambda key: -costs[key]):
            if function[0] == place:
                line(costs[function], f"    {function[1]}")


def main(argv: list[str]) -> int:
    with tempfile.TemporaryDirectory() as name:
        out = Path(name)
        run("gcc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-o", out / "blocks.so",
            VM / "blocks.c", "-lz")
        status = guest.main(["--out", name, "--plugin", f"{out}/blocks.so,out={out}/blocks", *argv])
        if status:
            return status
        windows = read_windows(out)
        # A figure that stands beside several peers is listed once.
        titles: dict[str, str] = {}
        for row in (out / "rows").read_text().splitlines():
            title, formula = row.split("\t")
            titles.setdefault(formula, title)
        for formula, title in titles.items():
            if costs := work_out(formula, windows):
                show(title.strip(), costs)
    return 0
