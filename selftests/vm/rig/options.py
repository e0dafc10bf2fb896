# SPDX-License-Identifier: GPL-2.0-only
"""The description of a guest: options of selftests/vm/run, and the named sets of them."""

import argparse
import math
import re
import shlex
from pathlib import Path
from typing import NoReturn

from . import kernels
from .arch import ARCHES
from .base import VM

Guest = argparse.Namespace


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}\n")


def named() -> dict[str, list[str]]:
    rows = (shlex.split(line, comments=True) for line in (VM / "guests").read_text().splitlines())
    return {row[0]: row[1:] for row in rows if row}


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def directory(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"'{text}' is not a directory")
    return Path(text)


def ports(text: str) -> tuple[int, int]:
    host, _, guest = text.partition(":")
    return positive(host), positive(guest or host)


def make_parser() -> Parser:
    parser = Parser("selftests/vm/run", allow_abbrev=False, description="""
        Build what is stale, boot a guest and run COMMAND there as root, or else a shell. Exits with
        the command's status, or with 124 if the guest hung, or with 125 if it crashed, warned or
        could not be started.""")
    add = parser.add_argument
    add("--guest", metavar="NAME[@KERNEL]", help="start from a line of selftests/vm/guests")
    add("--arch", choices=ARCHES, default="x86_64")
    add("--kernel", metavar="VERSION", default=kernels.DEFAULT,
        help=f"{', '.join(kernels.STOCK)} or debug (default: %(default)s)")
    add("--cpus", metavar="N", type=positive, help="default: 4")
    add("--cpu", metavar="MODEL", help="as QEMU's -cpu")
    add("--x86-pmu", action="store_true", help="emulate the PMU of an Intel or AMD --cpu")
    add("--smp", metavar="TOPOLOGY", help="as QEMU's -smp: sockets=2,cores=2,threads=2")
    add("--nodes", metavar="N", type=positive, default=1, help="NUMA nodes")
    add("--memory", metavar="MIB", type=positive, default=1024)
    add("--icount", action="store_true", help="make one nanosecond one guest instruction")
    add("--take-turns", action="store_true",
        help="run the CPUs on one thread, so that none spins while it waits for another")
    add("--plugin", metavar="FILE[,ARGUMENT...]", help="as QEMU's -plugin")
    add("--compat", action="store_true", help="use 32-bit programs (x86_64 only)")
    add("--append", metavar="CMDLINE", action="append", default=[])
    add("--copy", metavar="DIR", type=directory, help="copy DIR to /mnt")
    add("--out", metavar="DIR", type=Path, help="copy the guest's /out to DIR at the end")
    add("--with", metavar="PACKAGES", dest="extras", action="extend", default=[],
        type=lambda text: text.replace(",", " ").split(), help="add these Debian packages")
    add("--forward", metavar="PORT[:GUESTPORT]", type=ports, action="append", default=[],
        help="connect 127.0.0.1:PORT to the guest's 10.0.2.15")
    add("--timeout", metavar="SECONDS", type=positive,
        help="default: 600, or none on a terminal")
    add("--tty", action="store_true", help="give the command this terminal")
    add("--console", action="store_true", help="show the kernel's log on standard error")
    add("--coverage", action="store_true", help="build for gcov, as 'make coverage' does")
    add("command", metavar="-- COMMAND", nargs="*")
    return parser


def parse(argv: list[str]) -> Guest:
    parser = make_parser()
    cut = argv.index("--") if "--" in argv else len(argv)
    argv, command = argv[:cut], argv[cut + 1:]
    guest = parser.parse_args(argv)
    if guest.guest:
        name, _, kernel = guest.guest.partition("@")
        if name not in named():
            parser.error(f"no guest '{name}'; there are {', '.join(named())}")
        guest = parser.parse_args(named()[name] + (["--kernel", kernel] if kernel else []) + argv)
    guest.command += command
    guest.tty |= not guest.command
    if (guest.compat or guest.x86_pmu) and guest.arch != "x86_64":
        parser.error(f"{'--compat' if guest.compat else '--x86-pmu'} needs --arch x86_64")
    if not guest.cpus:
        guest.cpus = cpus_of(guest.smp) if guest.smp else 4
    return guest


def cpus_of(topology: str) -> int:
    if count := re.search(r"(?:^|\bcpus=)(\d+)", topology):
        return int(count[1])
    return math.prod(map(int, re.findall(r"(?<!maxcpus)=(\d+)", topology)))
