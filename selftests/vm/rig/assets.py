# SPDX-License-Identifier: GPL-2.0-only
"""The cached trees, other than kernels, that are made from Debian's packages."""

import json
import shutil
from pathlib import Path

from .arch import Arch
from .base import JOBS, VM, cached, clean_env, install, listed, note, run
from .debian import HOST_ARCH, HOST_RELEASE, Archive, relocate, unpack

SOURCE = "linux-source-6.12"
QEMU_RELEASE = "trixie"


def qemu() -> Path:
    """QEMU 10.0. In Debian 12's own 7.2, POWER's counters go wrong past 2^31."""
    packages = ["qemu-system-x86", "qemu-system-arm", "qemu-system-ppc"]

    def fill(root: Path) -> None:
        unpack(QEMU_RELEASE, packages, root)
        relocate(root.glob("usr/bin/qemu-system-*"), root)

    return cached("qemu", packages, fill)


def qemu_x86() -> Path:
    """The program qemu-system-x86_64, with our patches. It uses the firmware of qemu()."""
    patches = sorted(VM.glob("qemu-*.patch"))
    options = """--target-list=x86_64-softmmu --without-default-features --enable-slirp
        --without-default-devices --with-devices-x86_64=rig --disable-install-blobs
        --disable-download --disable-debug-info --disable-qom-cast-debug --disable-werror
        --enable-plugins --python=/usr/bin/python3""".split()

    def fill(root: Path) -> None:
        install("qemu.host")
        work = root / "work"
        (work / "build").mkdir(parents=True)
        Archive(QEMU_RELEASE, HOST_ARCH, False, "deb-src").unpack_source("qemu", work)
        for patch in patches:
            run("patch", "-p1", "-d", work, "-i", patch)
        # Debian 12's own meson is too old.
        unpack(QEMU_RELEASE, ["meson"], work / "meson", keep="meson$")
        env = clean_env(PYTHONPATH=f"{work}/meson/usr/lib/python3/dist-packages")
        note("compiling QEMU, which takes a few minutes")
        run("../configure", *options, cwd=work / "build", env=env)
        run("ninja", f"-j{JOBS}", "qemu-system-x86_64", cwd=work / "build", env=env)
        shutil.copy(work / "build/qemu-system-x86_64", root)
        shutil.rmtree(work)

    texts = [patch.read_text() for patch in patches]
    return cached("qemu-x86", (texts, options), fill) / "qemu-system-x86_64"


def libraries() -> list[str]:
    return [name for name in listed("build.host") if name.endswith(("-dev", "-headers"))]


def unpack_tree(arch: Arch, packages: list[str], root: Path) -> Path:
    """Unpack packages with their dependencies; files.json says which brought what.

    They come from this machine's release, whose C library the compilers here link against.
    """
    files = unpack(HOST_RELEASE, packages, root, arch.debian)
    (root / "files.json").write_text(json.dumps(files))
    return root


def sysroot(arch: Arch) -> Path:
    return cached(f"sysroot-{arch.name}", (HOST_RELEASE, libraries()),
                  lambda root: unpack_tree(arch, libraries(), root))


def unpacked() -> Path:
    """Packages that tests run on the host, but whose installation would start a service."""
    packages = listed("*.unpack")

    def fill(root: Path) -> None:
        if packages:
            unpack(HOST_RELEASE, packages, root, keep="|".join(f"{name}$" for name in packages))

    return cached("unpacked", (HOST_RELEASE, packages), fill)


def kernel_tarball() -> Path:
    def fill(root: Path) -> None:
        unpack("bookworm", [SOURCE], root, keep=SOURCE)

    return cached("kernel-source", SOURCE, fill) / f"usr/src/{SOURCE}.tar.xz"


def extract_source(root: Path, *members: str) -> None:
    run("tar", "-x", "-I", "xz -T0", "-f", kernel_tarball(), "-C", root, "--no-same-owner",
        "--strip-components=1", "--wildcards", *members)


def kernel_tools() -> Path:
    """The parts of the kernel's source that the build, tests and linters use."""
    members = ["tools/testing/selftests/kselftest*", "tools/net/ynl", "Documentation/netlink",
               "scripts/checkpatch.pl", "scripts/spelling.txt", "scripts/const_structs.checkpatch",
               "scripts/kernel-doc", "tools/perf/pmu-events"]
    return cached("kernel-tools", (SOURCE, members),
                  lambda root: extract_source(root, *(f"{SOURCE}/{name}" for name in members)))
