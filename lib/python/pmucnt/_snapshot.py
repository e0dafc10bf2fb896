# SPDX-License-Identifier: LGPL-2.1-or-later
"""One sample of the totals."""

from __future__ import annotations

import ctypes
import weakref
from typing import NamedTuple

from . import _c
from ._c import lib


class Value(NamedTuple):
    """One event on one CPU. Its total is None if it has never been counted."""

    total: int | None
    running_ns: int
    state: str


class Snapshot:
    """The totals of a source's events on each of its CPUs, at one moment. It never changes."""

    def __init__(self, source: object, events: tuple[str, ...]) -> None:
        self._source = source
        self._pointer = _c.make(lib.pmucnt_snapshot_new)
        weakref.finalize(self, lib.pmucnt_snapshot_free, self._pointer).atexit = False
        self.events = events

    def __reduce__(self) -> str:
        raise TypeError("a Snapshot cannot be copied; copy its cpus")

    @property
    def time_ns(self) -> int:
        """When it was taken, since 1970."""
        return int(lib.pmucnt_snapshot_realtime_ns(self._pointer))

    @property
    def lost(self) -> int:
        """How many samples its subscription had missed. That loses no counts."""
        return int(lib.pmucnt_snapshot_lost(self._pointer))

    @property
    def instance(self) -> int:
        """Changes when the totals start again, as after a reload of the module."""
        return int(lib.pmucnt_snapshot_instance(self._pointer))

    @property
    def cpus(self) -> dict[int, dict[str, Value]]:
        """For each CPU's number, the value of each event."""
        return {
            lib.pmucnt_snapshot_cpu(self._pointer, index):
            {name: self._value(index, event) for event, name in enumerate(self.events)}
            for index in range(lib.pmucnt_snapshot_nr_cpus(self._pointer))
        }

    def _value(self, index: int, event: int) -> Value:
        total, running_ns = ctypes.c_uint64(), ctypes.c_uint64()
        state = lib.pmucnt_snapshot_value(self._pointer, index, event, ctypes.byref(total),
                                          ctypes.byref(running_ns))
        return Value(total.value if running_ns.value else None, running_ns.value,
                     _c.text(lib.pmucnt_state_name(state)))
