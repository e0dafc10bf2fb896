# SPDX-License-Identifier: GPL-2.0-only
"""Find the tests, and the places where their comments say that they run."""

import re
from dataclasses import dataclass
from pathlib import Path

from . import kernels, options
from .base import ROOT, RigError

TIMEOUT_S = 300
HOST = "host"
SUITES = ("debug", "slow")
SANITIZERS = {"asan": "address,undefined", "tsan": "thread"}


@dataclass(frozen=True)
class Test:
    source: Path  # relative to the checkout
    places: tuple[str, ...]
    extras: tuple[str, ...]
    timeout: int
    suite: str = ""  # one of SUITES, for a test that "make test" leaves out

    @property
    def name(self) -> str:
        """The path under selftests/ of what is run."""
        return str(self.source.relative_to("selftests")).removesuffix(".c")


def place(name: str) -> str:
    """The full name of a place: GUEST@KERNEL, or one on this machine."""
    if name == HOST or name in SANITIZERS:
        return name
    guest, _, kernel = name.partition("@")
    if guest not in options.named():
        raise RigError(f"no guest '{guest}' in selftests/vm/guests")
    kernel = kernel or options.parse(["--guest", guest]).kernel
    if kernel != "debug" and kernel not in kernels.STOCK:
        raise RigError(f"no kernel '{kernel}' for the guest {guest}")
    return f"{guest}@{kernel}"


def read(path: Path) -> Test:
    text, source = path.read_text(errors="replace"), path.relative_to(ROOT)

    def words(key: str) -> list[str]:
        lines = re.findall(rf"^\s*(?:#|//|/?\*)\s*{key}:(.*?)(?:\*/)?$", text, re.M)
        return " ".join(lines).split()

    names = [HOST] if path.parent.name == HOST else words("guests")
    if not names:
        raise RigError(f"{source} has no 'guests:' comment")
    if "any" in names:
        names = [name for name in names if name != "any"] + ["x86_64", *SANITIZERS]
    suite = " ".join(words("suite"))
    if suite and suite not in SUITES:
        raise RigError(f"{source}: no suite '{suite}'; there are {', '.join(SUITES)}")
    try:
        return Test(source, tuple(dict.fromkeys(map(place, names))), tuple(words("with")),
                    int((words("timeout") or [str(TIMEOUT_S)])[0]), suite)
    except (RigError, ValueError) as error:
        raise RigError(f"{source}: {error}") from error


def find(patterns: list[str]) -> list[Test]:
    """The tests whose path contains one of the patterns, or all."""
    paths = sorted(path for path in ROOT.glob("selftests/*/*_test.*")
                   if path.suffix in (".c", ".sh", ".py") and path.parent.name not in ("sim", "vm"))
    chosen = set() if patterns else set(paths)
    for pattern in patterns:
        matches = {path for path in paths if pattern in str(path.relative_to(ROOT))}
        if not matches:
            raise RigError(f"no test matches '{pattern}'")
        chosen |= matches
    return [read(path) for path in sorted(chosen)]
