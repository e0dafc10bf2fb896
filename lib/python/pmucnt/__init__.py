# SPDX-License-Identifier: LGPL-2.1-or-later
"""Cycles, instructions and IPC of CPUs, cgroups and regions of code, through libpmucnt.

What was not counted is None, never zero. A failure of the library is an OSError with its reason.
"""

from ._recording import Recording, read_recording
from ._regions import Region, RegionResult, region, region_results, select_instruments
from ._rows import Interval, Row
from ._snapshot import Snapshot, Value
from ._source import Intervals, Source, Subscription

__all__ = [
    "Interval",
    "Intervals",
    "Recording",
    "Region",
    "RegionResult",
    "Row",
    "Snapshot",
    "Source",
    "Subscription",
    "Value",
    "read_recording",
    "region",
    "region_results",
    "select_instruments",
]
