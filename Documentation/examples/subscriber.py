#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""Print the machine's IPC ten times a second, through reloads of the module.

It speaks generic netlink with the standard library alone. Usage: subscriber.py [INTERVALS]
"""
from __future__ import annotations

import itertools
import os
import socket
import struct
import sys
from collections.abc import Iterator

INTERVAL_NS = 100_000_000
BACKLOG = 16

# From <linux/netlink.h> and <linux/genetlink.h>.
NETLINK_GENERIC, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP = 16, 270, 1
NLM_F_REQUEST, NLMSG_ERROR, NLA_TYPE_MASK = 1, 2, 0x3FFF
CTRL, CTRL_NEWFAMILY, CTRL_GETFAMILY, CTRL_FAMILY_ID, CTRL_FAMILY_NAME = 16, 1, 3, 1, 2

# From <linux/pmucnt_netlink.h>.
FAMILY_NAME = b"pmucnt\0"
CMD_SUBSCRIBE, CMD_SAMPLE_NTF, CMD_END_NTF = 5, 7, 8
MSG_INTERVAL_NS, MSG_BUFFER_SIZE, MSG_PART, MSG_LAST, MSG_CPU = 6, 9, 16, 17, 18
CPU_ID, CPU_TIME_NS, CPU_VALUE = 1, 3, 4
VALUE_COUNT, VALUE_RUNNING_NS = 3, 4

# For each CPU: its time, then the count and running time of cycles, then those of instructions.
Sample = dict[int, list[int]]


def attributes(data: bytes) -> Iterator[tuple[int, bytes]]:
    while data:
        length, kind = struct.unpack_from("HH", data)
        yield kind & NLA_TYPE_MASK, data[4:length]
        data = data[(length + 3) & ~3:]


def numbers(data: bytes, *kinds: int) -> list[int]:
    found = dict(attributes(data))
    return [int.from_bytes(found.get(kind, b""), sys.byteorder) for kind in kinds]


def send(sock: socket.socket, family: int, command: int, kind: int, value: bytes) -> None:
    body = struct.pack("BBxxHH", command, 1, 4 + len(value), kind) + value
    body += bytes(-len(body) % 4)
    sock.send(struct.pack("IHHII", 16 + len(body), family, NLM_F_REQUEST, 1, 0) + body)


def receive(sock: socket.socket) -> tuple[int, int, bytes]:
    """The family, command and attributes of the kernel's next message."""
    while True:
        data, (sender, _) = sock.recvfrom(8192)
        if sender == 0:
            break
    length, family = struct.unpack_from("IH", data)
    if family == NLMSG_ERROR:
        error = -struct.unpack_from("i", data, 16)[0]
        raise OSError(error, os.strerror(error))
    return family, data[16], data[20:length]


def wait_for_family() -> int:
    """Listen before asking, so that the module cannot arrive unnoticed in between."""
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC) as sock:
        sock.bind((0, 0))
        sock.setsockopt(SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, CTRL)
        send(sock, CTRL, CTRL_GETFAMILY, CTRL_FAMILY_NAME, FAMILY_NAME)
        while True:
            try:
                _, command, data = receive(sock)
            except FileNotFoundError:
                continue
            if command == CTRL_NEWFAMILY and (CTRL_FAMILY_NAME, FAMILY_NAME) in attributes(data):
                return numbers(data, CTRL_FAMILY_ID)[0]


def add_part(sample: Sample, data: bytes) -> None:
    for cpu in (value for kind, value in attributes(data) if kind == MSG_CPU):
        number, time_ns = numbers(cpu, CPU_ID, CPU_TIME_NS)
        cycles, instructions, *_ = (numbers(value, VALUE_COUNT, VALUE_RUNNING_NS)
                                    for kind, value in attributes(cpu) if kind == CPU_VALUE)
        sample[number] = [time_ns, *cycles, *instructions]


def samples(family: int) -> Iterator[Sample]:
    """The samples of one subscription, until the module is unloaded."""
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, NETLINK_GENERIC) as sock:
        send(sock, family, CMD_SUBSCRIBE, MSG_INTERVAL_NS, struct.pack("Q", INTERVAL_NS))
        try:
            size, = numbers(receive(sock)[2], MSG_BUFFER_SIZE)
        except FileNotFoundError:
            return
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, size * BACKLOG)

        sample: Sample = {}
        while (message := receive(sock))[1] != CMD_END_NTF:
            _, command, data = message
            if command != CMD_SAMPLE_NTF:
                continue
            if numbers(data, MSG_PART) == [0]:
                sample = {}
            add_part(sample, data)
            if MSG_LAST in dict(attributes(data)):
                yield sample


def ipc(old: Sample, new: Sample) -> str:
    """A ratio of sums, over the CPUs that counted both events throughout."""
    all_cycles = all_instructions = 0
    for cpu in old.keys() & new.keys():
        time_ns, cycles, cycles_ns, instructions, instructions_ns = (
            after - before for before, after in zip(old[cpu], new[cpu]))
        if time_ns == cycles_ns == instructions_ns:
            all_cycles += cycles
            all_instructions += instructions
    return f"{all_instructions / all_cycles:.2f}" if all_cycles else "-"


def lines() -> Iterator[str]:
    while True:
        # Totals start again at a reload, so each subscription has its own baseline.
        old = None
        for new in samples(wait_for_family()):
            if old:
                yield f"IPC {ipc(old, new)}"
            old = new
        print("the module was unloaded; waiting for it", flush=True)


def main() -> None:
    try:
        for line in itertools.islice(lines(), int(sys.argv[1]) if sys.argv[1:] else None):
            print(line, flush=True)
    except OSError as error:
        sys.exit(f"subscriber.py: {error.strerror}")


if __name__ == "__main__":
    main()
