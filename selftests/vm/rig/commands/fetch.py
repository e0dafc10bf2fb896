# SPDX-License-Identifier: GPL-2.0-only
"""Print the path of something in the cache, fetching it first if need be."""

import argparse
from collections.abc import Callable
from pathlib import Path

from .. import assets, kernels, peers
from ..arch import ARCHES


def main(argv: list[str]) -> int:
    args = argparse.Namespace()
    things: dict[str, Callable[[], Path]] = {
        "kernel-tools": assets.kernel_tools,
        "qemu": assets.qemu,
        "unpacked": assets.unpacked,
        "node-exporter": lambda: peers.node_exporter(ARCHES[args.arch]),
        "peers": lambda: peers.directory(ARCHES[args.arch]),
        "sysroot": lambda: assets.sysroot(ARCHES[args.arch]),
        "kdir": lambda: kernels.get(ARCHES[args.arch], args.kernel).kdir,
    }
    parser = argparse.ArgumentParser("scripts/rig fetch", description=__doc__)
    parser.add_argument("what", choices=things)
    parser.add_argument("--arch", choices=ARCHES, default="x86_64")
    parser.add_argument("--kernel", default=kernels.DEFAULT)
    parser.parse_args(argv, args)
    print(things[args.what]())
    return 0
