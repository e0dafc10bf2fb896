# SPDX-License-Identifier: GPL-2.0-only
"""Boot a guest and judge how it ended.

A guest has three serial lines: the kernel's console, and the command's output and errors. /init
writes a random token on the error line when the command starts. Only when the command has ended
and the kernel has passed its checks does it write "TOKEN" on the output line, and
"TOKEN STATUS [archive of /out] TOKEN" on the error line.
"""

import contextlib
import os
import re
import secrets
import selectors
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO

from . import assets, image, kernels
from .arch import ARCHES
from .base import BUILD, RigError
from .options import Guest

Sink = Callable[[bytes], object]

# Lockdep, UBSAN, stall and watchdog reports do not taint the kernel. POWER's firmware says
# "WARNING: nvram", and a Skylake without its microcode "RETBleed: WARNING".
KERNEL_WARNING = re.compile(
    rb"BUG:|kernel BUG|Oops|Kernel panic|UBSAN:|(?<!RETBleed: )WARNING: (?!nvram).*"
    rb"(CPU|lock|RCU|held)|hard LOCKUP"
    rb"|INFO: (task .* blocked|rcu.*stall|trying to register)")
# Long enough for the rest of a report to arrive.
REPORT_S = 3
# A busy host can hold up a guest's CPU for a long time. Real hangs meet our own timeout.
CMDLINE = ("panic=-1 oops=panic loglevel=5 printk.devkmsg=on cryptomgr.notests no_timer_check "
           "watchdog_thresh=60 rcupdate.rcu_cpu_stall_timeout=120")


class GuestFailed(RigError):
    pass


class GuestHung(GuestFailed):
    pass


class Line:
    """One serial line, cut into parts at each token. Part N goes to sink N."""

    def __init__(self, token: bytes, *sinks: Sink) -> None:
        self.ours, self.theirs = socket.socketpair()
        self.token = token
        self.sinks = list(sinks)
        self.held = b""

    def feed(self, data: bytes) -> None:
        self.held += data
        while self.sinks and self.token in self.held:
            part, _, self.held = self.held.partition(self.token)
            self.sinks.pop(0)(part)
        # The token starts with its only NUL.
        cut = self.held.rfind(b"\0")
        if cut < 0 or not self.token.startswith(self.held[cut:]):
            cut = len(self.held)
        if self.sinks and cut:
            self.sinks[0](self.held[:cut])
        self.held = self.held[cut:]


def qemu_command(guest: Guest, kernel: kernels.Kernel, initrd: str) -> list[str]:
    arch, root = ARCHES[guest.arch], assets.qemu()
    program, cpu = root / f"usr/bin/qemu-system-{arch.qemu}", guest.cpu or arch.cpu
    if guest.arch == "x86_64":
        program = assets.qemu_x86()
        # Without check=off, QEMU lists each feature of the model that it cannot emulate.
        cpu += ",pmu=on,check=off" if guest.x86_pmu else ",pmu=off"
    argv = [str(program), "-nodefaults", "-no-user-config",
            "-L", f"{root}/usr/share/qemu", "-L", f"{root}/usr/share/seabios",
            "-display", "none", "-no-reboot", "-M", arch.machine,
            "-accel", "tcg,thread=single" if guest.take_turns else "tcg",
            "-cpu", cpu, "-m", str(guest.memory),
            "-smp", str(guest.cpus), *(["-smp", guest.smp] if guest.smp else []),
            "-kernel", str(kernel.image), "-initrd", initrd, "-serial", "chardev:console",
            "-append", " ".join([f"console={arch.console}", CMDLINE, *guest.append])]
    for device in arch.port_devices:
        argv += ["-device", device]
    if guest.icount:
        argv += ["-icount", "shift=0,sleep=off"]
    if guest.plugin:
        argv += ["-plugin", guest.plugin]
    for node in range(guest.nodes if guest.nodes > 1 else 0):
        first, end = (guest.cpus * n // guest.nodes for n in (node, node + 1))
        argv += ["-object", f"memory-backend-ram,id=m{node},size={guest.memory // guest.nodes}M",
                 "-numa", f"node,memdev=m{node},cpus={first}-{end - 1}"]
    if guest.forward:
        rules = "".join(f",hostfwd=tcp:127.0.0.1:{host}-:{port}" for host, port in guest.forward)
        argv += ["-netdev", f"user,id=net,restrict=on{rules}",
                 "-device", "virtio-net-pci,netdev=net,romfile="]
    return argv


class Machine:
    """One boot. Sinks may call allow() to move the deadline."""

    def __init__(self, guest: Guest, tests: list[Path], out: Sink, err: Sink) -> None:
        self.guest, self.tests = guest, tests
        self.environment = {"PMUCNT_TEST_GUEST": guest.guest or guest.arch}
        self.started: Callable[[], None] = lambda: None
        self.console = bytearray()
        self.warning: re.Match[bytes] | None = None
        self.deadline = float("inf")
        self.result = bytearray()
        self.token = secrets.token_hex(16)
        token = b"\0" + self.token.encode()
        self.lines = {"console": Line(token, self._log), "out": Line(token, out),
                      "err": Line(token, lambda _: None, err, self.result.extend)}
        self.selector = selectors.PollSelector()

    def allow(self, seconds: float | None) -> None:
        if not self.warning:
            self.deadline = time.monotonic() + (seconds or float("inf"))

    def forward_input(self) -> None:
        def forward() -> None:
            data = os.read(0, 4096)
            if not data:
                self.selector.unregister(0)
            self.lines["out"].ours.sendall(data or b"\nexit\n")

        self.selector.register(0, selectors.EVENT_READ, forward)

    def _log(self, data: bytes) -> None:
        start = self.console.rfind(b"\n") + 1
        self.console += data
        if self.guest.console:
            os.write(sys.stderr.fileno(), data)
        if not self.warning and (found := KERNEL_WARNING.search(bytes(self.console), start)):
            self.allow(REPORT_S)
            self.warning = found

    def _receive(self, line: Line) -> None:
        booting = len(self.lines["err"].sinks) == 3
        try:
            data = line.ours.recv(1 << 16)
        except ConnectionResetError:
            data = b""
        if not data:
            self.selector.unregister(line.ours)
            line.ours.close()
        line.feed(data)
        if booting and len(self.lines["err"].sinks) < 3:
            self.started()

    def _failure(self, what: str) -> str:
        if self.warning:
            start = max(self.console.rfind(b"\n", 0, self.warning.start()), 0)
            log = self.console[start:].strip().splitlines()[:150]
        else:
            log = self.console.splitlines()[-30:]
        return "\n".join([what, *(line.decode(errors="replace") for line in log)])

    def _pump(self) -> None:
        for line in self.lines.values():
            line.theirs.close()
            self.selector.register(line.ours, selectors.EVENT_READ,
                                   lambda line=line: self._receive(line))
        while self.warning or self.lines["out"].sinks or self.lines["err"].sinks:
            left = self.deadline - time.monotonic()
            gone = all(line.ours.fileno() < 0 for line in self.lines.values())
            if self.warning and (gone or left <= 0):
                raise GuestFailed(self._failure("the guest's kernel reported a fault:"))
            if gone:
                raise GuestFailed(self._failure("the guest stopped without its end token"))
            if left <= 0:
                raise GuestHung(self._failure("the guest timed out"))
            for key, _ in self.selector.select(min(left, 3600)):
                key.data()

    def _write_image(self, file: IO[bytes], kernel: kernels.Kernel) -> None:
        guest, size = self.guest, shutil.get_terminal_size()
        out, err = ARCHES[guest.arch].ports
        settings = {"token": self.token, "out": out, "err": err,
                    "terminal": f"rows {size.lines} cols {size.columns}" if guest.tty else "",
                    "network": "y" if guest.forward else "", "collect": "y" if guest.out else ""}
        if guest.tty:
            self.environment["TERM"] = "xterm-256color"
        if guest.coverage:
            self.environment["GCOV_PREFIX"] = "/out"
        image.write(file, guest, kernel, self.tests, settings, self.environment)

    def run(self, timeout: float | None) -> int:
        """Return the command's exit status, or raise GuestFailed."""
        kernel = kernels.get(ARCHES[self.guest.arch], self.guest.kernel)
        BUILD.mkdir(parents=True, exist_ok=True)
        with contextlib.ExitStack() as stack:
            initrd = stack.enter_context(tempfile.TemporaryFile(dir=BUILD))
            self._write_image(initrd, kernel)
            argv = qemu_command(self.guest, kernel, f"/proc/self/fd/{initrd.fileno()}")
            for name, line in self.lines.items():
                stack.enter_context(line.ours)
                argv += ["-chardev", f"socket,id={name},fd={line.theirs.fileno()}"]
            modules = next(assets.qemu().glob("usr/lib/*/qemu"))
            # QEMU's own messages join the console. It dies with us even if we are killed.
            qemu = stack.enter_context(subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *argv], stdin=subprocess.DEVNULL,
                stdout=self.lines["console"].theirs.fileno(), stderr=subprocess.STDOUT,
                pass_fds=[initrd.fileno(), *(line.theirs.fileno() for line in self.lines.values())],
                env=os.environ | {"QEMU_MODULE_DIR": str(modules)}))
            stack.callback(qemu.kill)
            self.allow(timeout)
            self._pump()
        status, _, archive = self.result.partition(b" ")
        if self.guest.out:
            self.guest.out.mkdir(parents=True, exist_ok=True)
            if subprocess.run(["tar", "-xm", "--no-same-owner", "--no-overwrite-dir", "-C",
                               self.guest.out], input=archive).returncode:
                raise RigError(f"cannot unpack the guest's files in {self.guest.out}")
        return int(status)
