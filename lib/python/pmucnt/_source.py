# SPDX-License-Identifier: LGPL-2.1-or-later
"""Live counts: fresh snapshots, and subscriptions to wait on with or without asyncio."""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import errno
import math
import select
import time
from collections.abc import Iterable

from . import _c
from ._c import extra, lib
from ._handle import Handle
from ._rows import Interval, Rows
from ._snapshot import Snapshot

# How soon a wait notices that another thread or task has closed its subscription.
_CLOSE_CHECK_S = 0.5


def event_names(source: _c.Pointer) -> tuple[str, ...]:
    return tuple(_c.text(lib.pmucnt_source_event_name(source, index))
                 for index in range(lib.pmucnt_source_nr_events(source)))


def parse_cpus(cpus: str | Iterable[int] | None, stack: contextlib.ExitStack) -> _c.Pointer | None:
    if cpus is None:
        return None
    parsed = _c.make(lib.pmucnt_cpuset_parse, _c.joined(cpus), None)
    stack.callback(lib.pmucnt_cpuset_free, parsed)
    return parsed


def _parse_events(events: str | Iterable[str] | None,
                  stack: contextlib.ExitStack) -> _c.Pointer | None:
    if events is None:
        return None
    parsed = _c.make(lib.pmucnt_event_list_new)
    stack.callback(lib.pmucnt_event_list_free, parsed)
    result = lib.pmucnt_event_list_parse(parsed, _c.joined(events))
    if result:
        raise OSError(-result, _c.text(lib.pmucnt_event_list_error(parsed)))
    return parsed


class Source(Handle):
    """A choice of CPUs and events, read from the module or else through perf.

    cpus and events are lists, or text such as "0-3,8" and "cycles,branches". With cgroups, which is
    true or some paths, rows can be of cgroups, services, containers and pods; with processes, of
    those too. kind is "auto", "device", "netlink" or "perf".
    """

    def __init__(self, *, cpus: str | Iterable[int] | None = None,
                 events: str | Iterable[str] | None = None,
                 cgroups: bool | str | Iterable[str] = False, processes: bool = False,
                 kind: str = "auto") -> None:
        if kind.strip().lower() not in _c.SOURCE_KINDS:
            raise ValueError(f"kind is one of {', '.join(_c.SOURCE_KINDS)}, not {kind!r}")
        options = _c.SourceOptions(kind=_c.SOURCE_KINDS[kind.strip().lower()], flags=_c.SOURCE_BUSY)
        options.flags |= _c.SOURCE_CGROUPS * bool(cgroups) | _c.SOURCE_PROCESSES * bool(processes)
        if not isinstance(cgroups, bool):
            options.cgroups = _c.raw_list([cgroups] if isinstance(cgroups, str) else cgroups)
        names = Handle(_c.make(extra.pmucnt_names_new, None), extra.pmucnt_names_free)
        with contextlib.ExitStack() as stack:
            options.cpus = parse_cpus(cpus, stack)
            options.events = _parse_events(events, stack)
            source = _c.make(lib.pmucnt_source_open, ctypes.byref(options))
        super().__init__(source, lib.pmucnt_source_close, names)
        with names._use() as pointer:
            lib.pmucnt_source_set_namer(source, extra.pmucnt_names_find, pointer)

        self.events = event_names(source)
        if len(set(self.events)) < len(self.events):
            self.close()
            raise ValueError(f"results are by name, so name each event once: {self.events}")
        self.kind = _c.text(lib.pmucnt_source_name(source))
        # Why "auto" did without the module, if it did.
        self.fallback = _c.optional_text(lib.pmucnt_source_fallback(source))

    def read(self) -> Snapshot:
        """Take a fresh snapshot."""
        snapshot = Snapshot(self, self.events)
        with self._use() as source:
            _c.check(lib.pmucnt_source_read(source, snapshot._pointer))
        return snapshot

    def between(self, earlier: Snapshot, later: Snapshot, per: str = "cpu") -> Interval:
        """What happened between two of its snapshots, by "cpu", "socket", "cgroup" and so on."""
        with Rows(self, self.events, per) as rows:
            return rows.between(earlier, later)

    def subscribe(self, seconds: float) -> Subscription:
        """Snapshots at each multiple of that time."""
        return Subscription(self, seconds)

    def intervals(self, seconds: float, per: str = "cpu", count: int | None = None) -> Intervals:
        """The intervals between such snapshots, for ever or count times."""
        return Intervals(Rows(self, self.events, per), self.subscribe(seconds), count)


class Subscription(Handle):
    """Snapshots at regular times, for "for" or "async for"."""

    def __init__(self, source: Source, seconds: float) -> None:
        if not 0 < seconds < 1e9:
            raise ValueError(f"{seconds} is not an interval in seconds")
        options = _c.SubscriptionOptions(interval_ns=round(seconds * 1e9))
        with source._use() as pointer:
            made = _c.make(lib.pmucnt_subscription_open, pointer, ctypes.byref(options))
            super().__init__(made, lib.pmucnt_subscription_close, source)
        self._source = source

    def fileno(self) -> int:
        """A descriptor that is readable when read(0) may have a snapshot."""
        with self._use() as subscription:
            return int(lib.pmucnt_subscription_fd(subscription))

    def _take(self) -> Snapshot | None:
        snapshot = Snapshot(self._source, self._source.events)
        with self._use() as subscription:
            result = lib.pmucnt_subscription_read(subscription, snapshot._pointer, 0)
            if -result in (errno.EAGAIN, errno.EINTR):
                return None
            _c.check(result)
        return snapshot

    def read(self, timeout: float | None = None) -> Snapshot | None:
        """The next snapshot, or None if none comes within that many seconds."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while (snapshot := self._take()) is None and (left := deadline - time.monotonic()) > 0:
            waiter = select.poll()
            waiter.register(self, select.POLLIN)
            waiter.poll(1000 * min(left, _CLOSE_CHECK_S))
        return snapshot

    def __iter__(self) -> Subscription:
        return self

    def __next__(self) -> Snapshot:
        snapshot = self.read()
        assert snapshot is not None
        return snapshot

    def __aiter__(self) -> Subscription:
        return self

    async def __anext__(self) -> Snapshot:
        loop = asyncio.get_running_loop()
        while (snapshot := self._take()) is None:
            # A descriptor of the loop's own stays good if the subscription is closed meanwhile.
            with select.epoll() as waiter:
                ready = asyncio.Event()
                waiter.register(self, select.EPOLLIN)
                timer = loop.call_later(_CLOSE_CHECK_S, ready.set)
                loop.add_reader(waiter, ready.set)
                try:
                    await ready.wait()
                finally:
                    loop.remove_reader(waiter)
                    timer.cancel()
        return snapshot


class Intervals:
    """The intervals of a subscription, for "for" or "async for". It closes after the last."""

    def __init__(self, rows: Rows, subscription: Subscription, count: int | None) -> None:
        self._rows = rows
        self._subscription = subscription
        self._left = math.inf if count is None else count
        self._last: Snapshot | None = None

    def close(self) -> None:
        self._left = 0
        self._subscription.close()
        self._rows.close()

    def _advance(self, snapshot: Snapshot) -> Interval | None:
        earlier, self._last = self._last, snapshot
        if earlier is None:
            return None
        self._left -= 1
        return self._rows.between(earlier, snapshot)

    def __iter__(self) -> Intervals:
        return self

    def __next__(self) -> Interval:
        while self._left > 0:
            if interval := self._advance(next(self._subscription)):
                return interval
        self.close()
        raise StopIteration

    def __aiter__(self) -> Intervals:
        return self

    async def __anext__(self) -> Interval:
        while self._left > 0:
            if interval := self._advance(await self._subscription.__anext__()):
                return interval
        self.close()
        raise StopAsyncIteration
