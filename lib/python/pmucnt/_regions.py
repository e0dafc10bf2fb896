# SPDX-License-Identifier: LGPL-2.1-or-later
"""Regions of this program's own code."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from . import _c
from ._c import lib

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Region:
    """Measures a with block, or each call of the function that it decorates, in its thread."""

    def __init__(self, group: str, name: str) -> None:
        self._pointer = _c.make(lib.pmucnt_region_register, _c.raw(group), _c.raw(name))

    # A call that cannot be measured is marked in the results, and must not disturb the program.
    def __enter__(self) -> None:
        lib.pmucnt_region_begin(self._pointer)

    def __exit__(self, *exception: object) -> None:
        lib.pmucnt_region_end(self._pointer)

    def __call__(self, function: _Function) -> _Function:
        if (inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function)
                or inspect.isasyncgenfunction(function)):
            raise TypeError("a call of a coroutine or generator function runs none of its code; "
                            "put 'with' around a part that does not await or yield")

        @functools.wraps(function)
        def measured(*args: Any, **kwargs: Any) -> Any:
            with self:
                return function(*args, **kwargs)

        return cast(_Function, measured)


@functools.cache
def region(group: str, name: str) -> Region:
    """The region of that name, which is registered when it is first asked for."""
    return Region(group, name)


def select_instruments(names: str | Iterable[str]) -> None:
    """Choose what measures regions, such as "wall_clock_timer,pmu,branch-misses"."""
    _c.check(lib.pmucnt_instruments_select(_c.joined(names)))


@dataclass(frozen=True)
class RegionResult:
    """A region as one instrument saw it. Its own part leaves out the regions inside it."""

    group: str
    name: str
    instrument: str | None
    state: str
    unit: str
    calls: int
    total: int | None
    own: int | None


def _copy(row: _c.AppRow) -> RegionResult:
    return RegionResult(
        group=_c.text(row.group), name=_c.text(row.name),
        instrument=_c.optional_text(row.instrument),
        state=dict(enumerate(_c.APP_STATES)).get(row.state, "failed"),
        unit=dict(enumerate(_c.APP_UNITS)).get(row.unit, "count"), calls=row.count,
        total=row.value if row.flags & _c.APP_HAS_VALUE else None,
        own=row.self if row.flags & _c.APP_HAS_SELF else None)


def region_results() -> list[RegionResult]:
    """What each region of this process has cost so far, over all threads."""
    snapshot = _c.make(lib.pmucnt_app_read, None)
    try:
        rows = (lib.pmucnt_app_snapshot_row(snapshot, index) for index in itertools.count())
        return [_copy(row.contents) for row in itertools.takewhile(bool, rows)
                if row.contents.type == _c.APP_REGION]
    finally:
        lib.pmucnt_app_snapshot_free(snapshot)
