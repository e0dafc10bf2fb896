# SPDX-License-Identifier: GPL-2.0-only
"""The kernels that guests boot, each with what builds modules for it."""

import lzma
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import assets
from .arch import Arch
from .base import JOBS, VM, RigError, cached, clean_env, install, note, run
from .debian import HOST_RELEASE, RELEASES, Archive, confine_links, relocate

# The suite, and what its meta-packages have between "linux-image-" and the flavour. Exact
# versions leave the mirrors; meta-packages stay.
STOCK = {
    "5.10": ("bullseye", ""),
    "6.1": ("bookworm", ""),
    "6.12": ("bookworm", "6.12-"),
    "6.12-rt": ("bookworm", "6.12-rt-"),
    "latest": ("trixie-backports", ""),
}
DEFAULT = "6.1"
# Of Debian's modules, guests need only those of a network card.
KEPT_MODULES = re.compile(r"(virtio(_ring|_net|_pci.*)?|(net_)?failover|dimlib)\.ko")


@dataclass(frozen=True)
class Kernel:
    root: Path
    cross_compile: str

    @property
    def image(self) -> Path:
        return self.root / "image"

    @property
    def release(self) -> str:
        return (self.root / "release").read_text().strip()

    @property
    def modules(self) -> list[Path]:
        return sorted(self.root.glob("modules/*.ko"))

    @property
    def kdir(self) -> Path:
        return self.root / "build"


def is_newer(suite: str) -> bool:
    """Whether this machine's compiler and C library are too old for the suite's Kbuild."""
    return RELEASES.index(suite.partition("-")[0]) > RELEASES.index(HOST_RELEASE)


def toolchain(suite: str, arch: Arch) -> Path:
    """The suite's compiler, and the libraries of its Kbuild programs."""
    packages = [f"gcc-{arch.triplet.replace('_', '-')}",
                "libelf1", "libdw1", "libssl3", "libxxhash0"]

    def fill(root: Path) -> None:
        archive = Archive(suite)
        archive.unpack(archive.closure(packages), root)
        confine_links(root)
        relocate([*root.glob("usr/bin/*"), *root.glob("usr/libexec/gcc*/*/*/*")], root)
        # Otherwise a native compiler would take this machine's assembler from the path.
        for directory in root.glob("usr/libexec/gcc*/*/*"):
            for name in ("as", "ld"):
                (directory / name).symlink_to(root / f"usr/bin/{arch.triplet}-{name}")

    return cached(f"toolchain-{suite}-{arch.name}", packages, fill)


def take_image(archive: Archive, meta: str, root: Path) -> None:
    tree = root / "tree"
    archive.unpack([name for name in archive.closure([meta])
                    if re.match(r"linux-(image|binary|modules)-\d", name)], tree)
    image = next(path for pattern in ("boot/vmlinu[xz]-*", "usr/lib/modules/*/vmlinu[xz]")
                 for path in tree.glob(pattern))
    shutil.copy(image, root / "image")
    (root / "release").write_text(next(tree.glob("usr/lib/modules/*")).name)
    (root / "modules").mkdir()
    for path in tree.glob("usr/lib/modules/**/*.ko*"):
        if name := KEPT_MODULES.match(path.name):
            data = path.read_bytes()
            (root / "modules" / name[0]).write_bytes(
                lzma.decompress(data) if path.suffix == ".xz" else data)
    shutil.rmtree(tree)


def take_headers(archive: Archive, arch: Arch, meta: str, root: Path) -> None:
    """Unpack the guest's headers beside this machine's build of the Kbuild programs."""
    needed = archive.closure([meta])
    archive.unpack([name for name in needed if re.match(r"linux-(headers|base)-\d", name)], root)
    Archive(archive.suite).unpack([name for name in needed if "linux-kbuild" in name], root)
    confine_links(root)
    headers = root / "usr/src" / f"linux-headers-{(root / 'release').read_text()}"
    makefile = headers / "Makefile"
    makefile.write_text(makefile.read_text().replace("/usr/src/", f"{root}/usr/src/"))
    (root / "build").symlink_to(headers)
    if is_newer(archive.suite):
        relocate(root.glob("usr/lib/linux-kbuild-*/**/*"), toolchain(archive.suite, arch))


def stock(arch: Arch, version: str) -> Kernel:
    suite, infix = STOCK[version]

    def fill(root: Path) -> None:
        archive = Archive(suite, arch.debian)
        take_image(archive, f"linux-image-{infix}{arch.flavour}", root)
        take_headers(archive, arch, f"linux-headers-{infix}{arch.flavour}", root)

    root = cached(f"linux-{version}-{arch.name}", (suite, infix), fill)
    if is_newer(suite):
        return Kernel(root, f"{toolchain(suite, arch)}/usr/bin/{arch.triplet}-")
    return Kernel(root, arch.cross_compile())


def debug(arch: Arch) -> Kernel:
    if arch.name != "arm64":
        raise RigError("the debug kernel is built for arm64 only")
    config = VM / "debug.config"
    wanted = re.findall(r"^CONFIG_.*", config.read_text(), re.M)
    cross_compile = arch.cross_compile()

    def fill(root: Path) -> None:
        install("bc", "bison", "flex", "perl")
        source = root / "build"
        source.mkdir()
        assets.extract_source(source, *(f"--exclude={assets.SOURCE}/{name}" for name in (
            "drivers/gpu/drm/amd/include", "arch/*/boot/dts/*/*", "Documentation/devicetree")))

        def make(*words: str) -> str:
            return run("nice", "make", "-s", f"-j{JOBS}", "-C", source, "ARCH=arm64",
                       f"CROSS_COMPILE={cross_compile}", *words, env=clean_env())

        make("allnoconfig", f"KCONFIG_ALLCONFIG={config}")
        got = (source / ".config").read_text().splitlines()
        if lost := [line for line in wanted if line not in got and not line.endswith("=n")]:
            raise RigError(f"{config.name}: unmet dependencies for {' '.join(lost)}")
        note("compiling the debug kernel, which takes several minutes")
        make("Image", "modules")
        shutil.copy(source / "arch/arm64/boot/Image", root / "image")
        shutil.copy(source / "include/config/kernel.release", root / "release")

    return Kernel(cached("linux-debug-arm64", (assets.SOURCE, wanted), fill), cross_compile)


def get(arch: Arch, version: str) -> Kernel:
    if version == "debug":
        return debug(arch)
    if version in STOCK:
        return stock(arch, version)
    # The newest kernel also answers to its number.
    if re.fullmatch(r"\d+\.\d+", version) and int(version.partition(".")[0]) >= 7:
        latest = stock(arch, "latest")
        if re.match(rf"{re.escape(version)}\b", latest.release):
            return latest
    raise RigError(f"no kernel {version}; there are {', '.join(STOCK)} and debug")
