# SPDX-License-Identifier: GPL-2.0-only
"""The programs that the benchmarks run beside ours, where no guest's package has them."""

import shutil
from pathlib import Path

from . import assets
from .arch import Arch
from .base import JOBS, RigError, cached, clean_env, install, note, run
from .debian import HOST_RELEASE, unpack

EXPORTER = "prometheus-node-exporter"
# Only what counting needs, so that perf starts as fast as it can.
PERF_OPTIONS = """BUILD_BPF_SKEL=1 WERROR=0 NO_JEVENTS=1 NO_LIBTRACEEVENT=1 NO_LIBPYTHON=1
    NO_LIBPERL=1 NO_DWARF=1 NO_LIBUNWIND=1 NO_SLANG=1 NO_LIBCRYPTO=1 NO_LIBLLVM=1 NO_DEMANGLE=1
    NO_LIBPFM4=1 NO_AUXTRACE=1 NO_JVMTI=1 NO_LZMA=1 NO_LIBZSTD=1 NO_SHELLCHECK=1""".split()


def compile_perf(arch: Arch, root: Path) -> None:
    """With its BPF counters, which Debian's lacks."""
    install("bison", "clang", "flex", "libelf-dev", "llvm")
    source, sysroot, prefix = root / "source", assets.sysroot(arch), arch.cross_compile()
    libraries = sysroot / "usr/lib" / arch.multiarch
    source.mkdir()
    assets.extract_source(source, *(f"{assets.SOURCE}/{name}" for name in (
        "Makefile", "tools", "scripts", "include", "lib", "kernel/bpf", f"arch/{arch.name}")))
    note("compiling perf, which takes a few minutes")
    said = run("make", "-s", f"-j{JOBS}", "-C", source / "tools/perf", f"ARCH={arch.name}",
               f"CROSS_COMPILE={prefix}", "PKG_CONFIG=pkg-config",
               f"CC={prefix}gcc --sysroot={sysroot} -L{libraries} -Wl,-rpath-link,{libraries}",
               *PERF_OPTIONS, "perf", env=clean_env())
    if not any(source.glob("tools/perf/util/bpf_skel/bperf_cgroup.skel.h")):
        raise RigError(f"perf was built without its BPF counters:\n{said}")
    run(f"{prefix}strip", "-o", root / "perf", source / "tools/perf/perf")
    shutil.rmtree(source)


def node_exporter(arch: Arch) -> Path:
    root = cached(f"node-exporter-{arch.name}", HOST_RELEASE,
                  lambda root: unpack(HOST_RELEASE, [EXPORTER], root, arch.debian, f"{EXPORTER}$"))
    return root / "usr/bin" / EXPORTER


def directory(arch: Arch) -> Path:
    """Both, as perf and node_exporter, for a guest's --copy."""
    def fill(root: Path) -> None:
        shutil.copy(node_exporter(arch), root / "node_exporter")
        compile_perf(arch, root)

    return cached(f"peers-{arch.name}", (HOST_RELEASE, assets.SOURCE, PERF_OPTIONS), fill)
