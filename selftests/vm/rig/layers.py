# SPDX-License-Identifier: GPL-2.0-only
"""Find dependency cycles in the C sources, and folders of lib/ that use a layer above them.

A unit is NAME.c with NAME.h. It depends on another if it includes that one's header or uses one of
its functions or variables. A header that declares the functions of several files is a unit by
itself. Sources are read as text, which the fixed coding style allows, so nothing has to be built.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

TREES = ("lib", "cli", "kmod")
INCLUDE_PATH = ("lib", "cli", "cli/common", "include")
# Each folder may use those listed, and whatever they may use. Files directly in lib/ count as util.
LAYERS: dict[str, list[str]] = {
    "lib/util": [],
    "lib/cpu": ["lib/util"],
    "lib/event": ["lib/cpu"],
    "lib/source": ["lib/event"],
    "lib/metric": ["lib/event"],
    "lib/rows": ["lib/source", "lib/metric"],
    "lib/table": ["lib/util"],
    "lib/extra": ["lib/rows"],
    "lib/extra/block": ["lib/extra"],
    "lib/extra/names": ["lib/extra"],
    "lib/extra/recording": ["lib/extra/block"],
    "lib/app/write": ["lib/event", "lib/table"],
    "lib/opencl": ["lib/util"],
    "lib/app/gpu": ["lib/app/write", "lib/opencl"],
    "lib/app/read": ["lib/app/write"],
    "lib/app/report": ["lib/app/read"],
    "lib/app": ["lib/app/report", "lib/app/gpu"],
}
# The stored format of an application's counters lies below all of its folders.
PLACED = {"lib/app/layout.h": "lib/app/write"}

NOT_CODE = re.compile(r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'""", re.S)
# What starts in the first column and goes on to a body, an initializer or a semicolon.
OUTER = re.compile(r"^(?!typedef\b)([A-Za-z_][^;{}=#]*)([;{=])", re.M)
ATTRIBUTE = re.compile(r"__attribute__\(\(.*\)\)|\b__ro_after_init\b|\[.*?\]")
NAME = re.compile(r"(?<![.\w])(?<!->)(?<!struct )(?<!enum )[A-Za-z_]\w*")

# For each unit, those that it depends on, each with a file and a reason.
Graph = dict[str, dict[str, tuple[str, str]]]


@dataclass
class Source:
    includes: list[str]
    defines: set[str]
    declares: set[str]
    uses: set[str]


def read(root: Path, name: str) -> Source:
    text = (root / name).read_text(errors="replace")
    source = Source([], set(), set(), set())
    for header in re.findall(r'^#include ["<](.*)[">]', text, re.M):
        paths = [os.path.normpath(f"{base}/{header}")
                 for base in (os.path.dirname(name), *INCLUDE_PATH)]
        source.includes += [path for path in paths if (root / path).is_file()][:1]

    code = re.sub(r"^#include.*|__typeof__\(\w+\)", "", NOT_CODE.sub(" ", text), flags=re.M)
    private = set()
    for head, end in OUTER.findall(code):
        words, bracket, _ = ATTRIBUTE.sub("", head).partition("(")
        names = NAME.findall(words)[-1:]
        if names in (["struct"], ["enum"]):
            continue
        if head.startswith("static"):
            private.update(names)
        elif head.startswith("extern") or (bracket and end == ";"):
            source.declares.update(names)
        else:
            source.defines.update(names)
    source.uses = set(NAME.findall(code)) - private - source.declares - source.defines
    return source


def reachable(start: str, edges: dict[str, list[str]]) -> set[str]:
    found, todo = {start}, [start]
    while todo:
        new = set(edges.get(todo.pop(), ())) - found
        found |= new
        todo += new
    return found


def dependencies(root: Path) -> Graph:
    names = sorted(str(path.relative_to(root)) for tree in (*TREES, "include")
                   for path in (root / tree).rglob("*.[ch]"))
    sources = {name: read(root, name) for name in names}
    includes = {name: source.includes for name, source in sources.items()}

    def definer(symbol: str, user: str) -> str:
        """Separate programs may use the same name, so take the definition nearest to its user."""
        return max((name for name in names if symbol in sources[name].defines), default=user,
                   key=lambda name: len(os.path.commonpath([name, user])))

    def unit(name: str) -> str:
        own = name.removesuffix(".h") + ".c"
        alone = own not in sources or any(definer(symbol, own) != own
                                          for symbol in sources[name].declares)
        return name if alone else own

    units = {name: unit(name) for name in names if name.startswith(TREES)}
    graph: Graph = {name: {} for name in units.values()}
    for name, user in units.items():
        visible = {symbol for header in reachable(name, includes) if header in sources
                   for symbol in sources[header].declares}
        needs = [(header, f"includes {header}") for header in includes[name]]
        needs += [(definer(symbol, name), f"uses {symbol}")
                  for symbol in sorted(sources[name].uses & visible)]
        for other, reason in needs:
            if units.get(other, user) != user:
                graph[user].setdefault(units[other], (name, reason))
    return graph


def cycles(graph: Graph) -> Iterator[tuple[set[str], str]]:
    edges = {unit: list(others) for unit, others in graph.items()}
    reach = {unit: reachable(unit, edges) for unit in graph}
    for unit in graph:
        members = sorted(other for other in reach[unit] if unit in reach[other])
        if len(members) > 1 and unit == members[0]:
            steps = [graph[a][b] for a in members for b in members if b in graph[a]]
            yield ({file for file, _ in steps},
                   f"{unit}:1: dependency cycle between {', '.join(members)}"
                   + "".join(f"\n\t{file} {reason}" for file, reason in steps))


def layer_of(name: str) -> str:
    folder = PLACED.get(name, os.path.dirname(name))
    return "lib/util" if folder == "lib" else folder


def upward_uses(graph: Graph) -> Iterator[tuple[set[str], str]]:
    for unit in (unit for unit in graph if unit.startswith("lib/")):
        layer = layer_of(unit)
        if layer not in LAYERS:
            yield {unit}, f"{unit}:1: {layer} is missing from LAYERS in selftests/vm/rig/layers.py"
            continue
        for other, (file, reason) in graph[unit].items():
            if layer_of(other) not in reachable(layer, LAYERS):
                yield {file}, f"{file}:1: {reason}, but {layer} may not use {layer_of(other)}"


def problems(root: Path, files: list[str]) -> list[str]:
    """A message for each problem in which one of the files has a part."""
    graph = dependencies(root)
    return [message for involved, message in (*cycles(graph), *upward_uses(graph))
            if involved.intersection(files)]
