# SPDX-License-Identifier: LGPL-2.1-or-later
"""What happened between two snapshots. The library does all the arithmetic."""

from __future__ import annotations

import ctypes
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from . import _c
from ._c import lib
from ._handle import Handle
from ._snapshot import Snapshot


@dataclass(frozen=True)
class Row:
    """One CPU, group of CPUs or owner over an interval. The dictionaries are by event or metric."""

    name: str
    state: str
    duration_ns: int
    cpus: int
    cpus_counted: int
    counts: dict[str, int | None]
    running_ns: dict[str, int]
    rates: dict[str, float | None]
    metrics: dict[str, float | None]
    # These are only of cgroups, services, containers, pods and processes.
    cpu_time_ns: int | None
    pid: int | None
    cgroup: str | None
    container: str | None
    pod: str | None
    namespace: str | None

    @property
    def ipc(self) -> float | None:
        return self.metrics.get("ipc")


@dataclass(frozen=True)
class Interval:
    """The rows between two snapshots, and their total. Its time is its end, since 1970."""

    time_ns: int
    duration_ns: int
    rows: list[Row]
    total: Row

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __getitem__(self, name: str) -> Row:
        """The first row of that name."""
        for row in self.rows:
            if row.name == name:
                return row
        raise KeyError(name)


def find_level(per: str) -> int:
    kinds = itertools.takewhile(bool, map(lib.pmucnt_kind_get, itertools.count()))
    names = [_c.text(kind.contents.name) for kind in kinds]
    if per.strip().lower() not in names:
        raise ValueError(f"per is one of {', '.join(names)}, not {per!r}")
    return names.index(per.strip().lower())


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value


class Rows(Handle):
    """Turns pairs of a source's snapshots into intervals."""

    def __init__(self, source: Handle, events: tuple[str, ...], per: str,
                 info: _c.RecordingInfo | None = None) -> None:
        options = _c.RowsOptions(level=find_level(per))
        if info:
            options.metrics = info.metrics
            options.sets = info.sets if options.level == find_level("set") else None
        with source._use() as pointer:
            rows = _c.make(lib.pmucnt_rows_new, pointer, ctypes.byref(options))
            super().__init__(rows, lib.pmucnt_rows_free, source)
            metrics = (lib.pmucnt_rows_metric(rows, index) for index in itertools.count())
            self.metrics = [_c.text(it.contents.key) for it in itertools.takewhile(bool, metrics)]
        self.events = events
        self.of_owners = bool(lib.pmucnt_kind_get(options.level).contents.flags & _c.KIND_OWNERS)

    def between(self, earlier: Snapshot, later: Snapshot) -> Interval:
        if earlier._source is not self._parent or later._source is not self._parent:
            raise ValueError("the snapshots are of another source")
        with self._use() as rows:
            _c.check(lib.pmucnt_rows_update(rows, earlier._pointer, later._pointer))
            return Interval(
                time_ns=lib.pmucnt_rows_realtime_ns(rows),
                duration_ns=lib.pmucnt_rows_duration_ns(rows),
                rows=[self._copy(lib.pmucnt_rows_get(rows, index))
                      for index in range(lib.pmucnt_rows_count(rows))],
                total=self._copy(lib.pmucnt_rows_total(rows)))

    def _copy(self, row: int) -> Row:
        number = ctypes.c_uint64()
        result = ctypes.byref(number)
        events = list(enumerate(self.events))
        return Row(
            name=_c.text(lib.pmucnt_row_name(row)),
            state=_c.text(lib.pmucnt_state_name(lib.pmucnt_row_state(row))),
            duration_ns=lib.pmucnt_row_duration_ns(row),
            cpus=lib.pmucnt_row_cpus(row),
            cpus_counted=lib.pmucnt_row_cpus_counted(row),
            counts={name: number.value if lib.pmucnt_row_count(row, index, result) else None
                    for index, name in events},
            running_ns={name: lib.pmucnt_row_running_ns(row, index) for index, name in events},
            rates={name: _number(lib.pmucnt_row_rate(row, index)) for index, name in events},
            metrics={key: _number(lib.pmucnt_row_metric(row, index))
                     for index, key in enumerate(self.metrics)},
            cpu_time_ns=number.value if lib.pmucnt_row_cpu_time_ns(row, result) else None,
            pid=lib.pmucnt_row_pid(row) or None,
            cgroup=_c.optional_text(lib.pmucnt_row_cgroup(row)),
            container=_c.optional_text(lib.pmucnt_row_container(row)),
            pod=_c.optional_text(lib.pmucnt_row_pod(row)),
            namespace=_c.optional_text(lib.pmucnt_row_pod_namespace(row)))
