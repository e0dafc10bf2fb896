# SPDX-License-Identifier: GPL-2.0-only
"""What differs between the architectures."""

from dataclasses import dataclass

from .base import install
from .debian import HOST_ARCH


@dataclass(frozen=True)
class Arch:
    name: str
    debian: str
    triplet: str
    flavour: str = ""  # of Debian's kernel
    qemu: str = ""
    machine: str = ""
    cpu: str = ""
    console: str = ""
    ports: tuple[str, ...] = ()  # the guest's names for the command's output and error lines
    port_devices: tuple[str, ...] = ()

    @property
    def native(self) -> bool:
        return self.debian == HOST_ARCH

    @property
    def multiarch(self) -> str:
        return self.triplet.replace("i686", "i386")

    def cross_compile(self) -> str:
        """The prefix of the compiler, which this installs."""
        if self.native:
            return ""
        install(f"gcc-{self.triplet.replace('_', '-')}", f"libc6-dev-{self.debian}-cross")
        return f"{self.triplet}-"


ARCHES = {arch.name: arch for arch in (
    Arch("x86_64", "amd64", "x86_64-linux-gnu", "amd64", "x86_64", "q35", "max", "ttyS0",
         ("ttyS1", "ttyS2"),
         ("isa-serial,chardev=out,index=1", "isa-serial,chardev=err,index=2,irq=5")),
    Arch("arm64", "arm64", "aarch64-linux-gnu", "arm64", "aarch64", "virt,gic-version=3",
         "cortex-a72", "ttyAMA0", ("ttyS0", "ttyS1"), ("pci-serial-2x,chardev1=out,chardev2=err",)),
    Arch("ppc64le", "ppc64el", "powerpc64le-linux-gnu", "powerpc64le", "ppc64",
         "pseries,x-vof=on,cap-cfpc=broken,cap-sbbc=broken,cap-ibs=broken,cap-ccf-assist=off",
         "power9", "hvc0", ("hvc1", "hvc2"),
         ("spapr-vty,chardev=out,reg=0x71000011", "spapr-vty,chardev=err,reg=0x71000012")),
)}

# For programs only. Of all 32-bit ABIs, its 4-byte alignment of 64-bit values differs the most.
I386 = Arch("i386", "i386", "i686-linux-gnu")
