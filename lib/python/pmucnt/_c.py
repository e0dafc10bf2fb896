# SPDX-License-Identifier: LGPL-2.1-or-later
"""The C libraries: their structures, and the types of the functions that are used."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_uint64, c_void_p
from typing import Any

# Any object of the library's, and any pointer to a result.
Pointer = c_void_p

try:
    lib = ctypes.CDLL("libpmucnt.so.0")
    extra = ctypes.CDLL("libpmucnt-extra.so.0")
except OSError as error:
    raise ImportError(f"pmucnt needs its C libraries, where the loader looks: {error}") from error

SOURCE_KINDS = {"auto": 5, "device": 1, "netlink": 2, "perf": 3}
SOURCE_CGROUPS, SOURCE_PROCESSES, SOURCE_BUSY = 2, 4, 8
KIND_OWNERS = 4
APP_REGION = 3
APP_HAS_VALUE, APP_HAS_SELF = 1, 4
APP_UNITS = ("count", "bytes", "ns", "ratio")
APP_STATES = ("ok", "partial", "pending", "stale", "disabled", "unsupported", "denied", "starved",
              "unknown", "failed")


class Sized(ctypes.Structure):
    """Options, which start with their own size."""

    def __init__(self, **fields: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


class SourceOptions(Sized):
    _fields_ = (("size", c_size_t), ("kind", c_int), ("flags", c_uint), ("cpus", Pointer),
                ("events", Pointer), ("cgroups", ctypes.POINTER(c_char_p)))


class SubscriptionOptions(Sized):
    _fields_ = (("size", c_size_t), ("interval_ns", c_uint64))


class RowsOptions(Sized):
    _fields_ = (("size", c_size_t), ("level", c_int), ("sets", Pointer), ("cgroups", Pointer),
                ("metrics", Pointer))


Warn = ctypes.CFUNCTYPE(None, c_char_p, Pointer)


class RecordingOptions(Sized):
    _fields_ = (("size", c_size_t), ("paths", ctypes.POINTER(c_char_p)), ("nr_paths", c_uint),
                ("warn", Warn), ("warn_data", Pointer))


class RecordingInfo(ctypes.Structure):
    _fields_ = (("host", c_char_p), ("kernel", c_char_p), ("arch", c_char_p), ("source", c_char_p),
                ("version", c_char_p), ("interval_ns", c_uint64), ("sets", Pointer),
                ("owners", c_uint), ("cgroups", Pointer), ("metrics", Pointer))


class Kind(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("flags", c_uint))


class Metric(ctypes.Structure):
    _fields_ = (("key", c_char_p),)


class AppRow(ctypes.Structure):
    _fields_ = (("group", c_char_p), ("name", c_char_p), ("instrument", c_char_p), ("type", c_int),
                ("kind", c_int), ("unit", c_int), ("state", c_int), ("flags", c_uint64),
                ("count", c_uint64), ("counted", c_uint64), ("value", c_int64), ("real", c_double),
                ("self", c_int64))


def _declare(library: ctypes.CDLL, names: str, result: Any, *arguments: Any) -> None:
    for name in names.split():
        function = getattr(library, f"pmucnt_{name}")
        function.restype = result
        function.argtypes = arguments


_declare(lib, "last_error", c_char_p)
_declare(lib, "state_name", c_char_p, c_int)
_declare(lib, "kind_get", ctypes.POINTER(Kind), c_uint)
_declare(lib, "cpuset_free event_list_free source_close subscription_close snapshot_free rows_free "
         "app_snapshot_free", None, Pointer)
_declare(lib, "event_list_new snapshot_new subscription_fd row_state region_begin region_end",
         c_int, Pointer)
_declare(lib, "source_nr_events snapshot_nr_cpus rows_count row_cpus row_cpus_counted row_pid",
         c_uint, Pointer)
_declare(lib, "snapshot_lost snapshot_instance rows_duration_ns row_duration_ns", c_uint64, Pointer)
_declare(lib, "snapshot_realtime_ns rows_realtime_ns", c_int64, Pointer)
_declare(lib, "event_list_error source_name source_fallback row_name row_cgroup row_container "
         "row_pod row_pod_namespace", c_char_p, Pointer)
_declare(lib, "source_open source_read app_read", c_int, Pointer, Pointer)
_declare(lib, "subscription_open rows_new rows_update", c_int, Pointer, Pointer, Pointer)
_declare(lib, "cpuset_parse", c_int, c_char_p, Pointer, Pointer)
_declare(lib, "event_list_parse", c_int, Pointer, c_char_p)
_declare(lib, "source_event_name", c_char_p, Pointer, c_uint)
_declare(lib, "source_set_namer", None, Pointer, Pointer, Pointer)
_declare(lib, "subscription_read", c_int, Pointer, Pointer, c_int)
_declare(lib, "snapshot_cpu", c_uint, Pointer, c_uint)
_declare(lib, "snapshot_value", c_int, Pointer, c_uint, c_uint, Pointer, Pointer)
_declare(lib, "rows_get", Pointer, Pointer, c_uint)
_declare(lib, "rows_total", Pointer, Pointer)
_declare(lib, "rows_metric", ctypes.POINTER(Metric), Pointer, c_uint)
_declare(lib, "row_count", c_bool, Pointer, c_uint, Pointer)
_declare(lib, "row_running_ns", c_uint64, Pointer, c_uint)
_declare(lib, "row_rate row_metric", c_double, Pointer, c_uint)
_declare(lib, "row_cpu_time_ns", c_bool, Pointer, Pointer)
_declare(lib, "region_register", c_int, c_char_p, c_char_p, Pointer)
_declare(lib, "instruments_select", c_int, c_char_p)
_declare(lib, "app_snapshot_row", ctypes.POINTER(AppRow), Pointer, c_size_t)
_declare(extra, "names_new", c_int, c_char_p, Pointer)
_declare(extra, "names_free recording_close", None, Pointer)
_declare(extra, "recording_open", c_int, Pointer, Pointer)
_declare(extra, "recording_get_info", ctypes.POINTER(RecordingInfo), Pointer)
_declare(extra, "recording_source", c_int, Pointer, Pointer, c_char_p, Pointer)


def check(result: int) -> int:
    if result < 0:
        raise OSError(-result, text(lib.pmucnt_last_error()))
    return result


def make(function: Any, *arguments: object) -> Pointer:
    """Call one that gives a new object through its last argument."""
    made = Pointer()
    check(function(*arguments, ctypes.byref(made)))
    return made


def text(raw: bytes) -> str:
    return os.fsdecode(raw)


def optional_text(raw: bytes | None) -> str | None:
    return None if raw is None else text(raw)


def raw(given: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(given)
    if b"\0" in encoded:
        raise ValueError(f"{given!r} has a null character")
    return encoded


def raw_list(texts: Iterable[str | os.PathLike[str]]) -> ctypes.Array[c_char_p]:
    """The strings, and a null pointer after them."""
    encoded = [raw(given) for given in texts]
    return (c_char_p * (len(encoded) + 1))(*encoded)


def joined(items: str | Iterable[object]) -> bytes:
    """A list as the library parses it, from text or from its items."""
    return raw(items if isinstance(items, str) else ",".join(map(str, items)))
