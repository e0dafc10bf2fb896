# SPDX-License-Identifier: LGPL-2.1-or-later
"""The files of pmucnt record."""

from __future__ import annotations

import contextlib
import ctypes
import datetime
import errno
import os
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from . import _c
from ._c import extra, lib
from ._handle import Handle
from ._rows import Interval, Rows
from ._snapshot import Snapshot
from ._source import event_names, parse_cpus

_EPOCH = datetime.datetime.fromtimestamp(0, datetime.timezone.utc)
_OF_OWNERS = ("cpu_time_ns", "pid", "cgroup", "container", "pod", "namespace")


class Recording(Handle):
    """One or more files of one machine. A damaged part is left out, with a RuntimeWarning."""

    def __init__(self, *paths: str | os.PathLike[str]) -> None:
        # An exception cannot pass through the library, so its warnings are raised afterwards.
        damage: list[bytes] = []
        self._damage = damage
        self._options = _c.RecordingOptions(paths=_c.raw_list(paths), nr_paths=len(paths),
                                            warn=_c.Warn(lambda text, _: damage.append(text)))
        recording = _c.make(extra.pmucnt_recording_open, ctypes.byref(self._options))
        super().__init__(recording, extra.pmucnt_recording_close)
        self._info = extra.pmucnt_recording_get_info(recording).contents
        self.host = _c.text(self._info.host)
        self.interval_ns = int(self._info.interval_ns)
        self._warn()

    def _warn(self) -> None:
        while self._damage:
            warnings.warn(_c.text(self._damage.pop(0)), RuntimeWarning, stacklevel=3)

    def _open(self, per: str, cpus: str | Iterable[int] | None,
              events: str | Iterable[str] | None) -> tuple[Handle, Rows]:
        with self._use() as recording, contextlib.ExitStack() as stack:
            made = _c.make(extra.pmucnt_recording_source, recording, parse_cpus(cpus, stack),
                           None if events is None else _c.joined(events))
            source = Handle(made, lib.pmucnt_source_close, self)
            rows = Rows(source, event_names(made), per, self._info)
        return source, rows

    def _walk(self, source: Handle, rows: Rows) -> Iterator[Interval]:
        earlier = None
        with source:
            while True:
                later = Snapshot(source, rows.events)
                with source._use() as pointer:
                    result = lib.pmucnt_source_read(pointer, later._pointer)
                self._warn()
                if result == -errno.ENODATA:
                    return
                _c.check(result)
                if earlier:
                    yield rows.between(earlier, later)
                earlier = later

    def intervals(self, per: str = "cpu", *, cpus: str | Iterable[int] | None = None,
                  events: str | Iterable[str] | None = None) -> Iterator[Interval]:
        """Each interval in turn, of all that was recorded or only these CPUs and events."""
        return self._walk(*self._open(per, cpus, events))

    def columns(self, per: str = "cpu", *, cpus: str | Iterable[int] | None = None,
                events: str | Iterable[str] | None = None) -> dict[str, list[Any]]:
        """The same for pandas.DataFrame(), under the keys of pmucnt report --format csv.

        There are no rows of totals, so that a column can be summed.
        """
        source, rows = self._open(per, cpus, events)
        own = ["duration_ns", "name", "state", "cpus", "cpus_counted"]
        of_owners = _OF_OWNERS if rows.of_owners else ()
        keys = ["time", *own, *rows.events, *rows.metrics,
                *(f"{event}_running_ns" for event in rows.events), *of_owners]
        columns: list[list[Any]] = [[] for _ in keys]
        for interval in self._walk(source, rows):
            time = _EPOCH + datetime.timedelta(microseconds=interval.time_ns // 1000)
            for row in interval:
                cells = (time, *(getattr(row, key) for key in own), *row.counts.values(),
                         *row.metrics.values(), *row.running_ns.values(),
                         *(getattr(row, key) for key in of_owners))
                for column, cell in zip(columns, cells):
                    column.append(cell)
        return dict(zip(keys, columns))


def read_recording(*paths: str | os.PathLike[str], per: str = "cpu",
                   cpus: str | Iterable[int] | None = None,
                   events: str | Iterable[str] | None = None) -> dict[str, list[Any]]:
    """Recording.columns() of these files."""
    with Recording(*paths) as recording:
        return recording.columns(per, cpus=cpus, events=events)
