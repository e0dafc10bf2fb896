# SPDX-License-Identifier: LGPL-2.1-or-later
"""The lifetimes of the library's objects."""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator
from typing import TypeVar

from ._c import Pointer

_Self = TypeVar("_Self", bound="Handle")


class _Family:
    """Objects that were made from one another, and are for one thread at a time."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._depth = 0
        self.to_free: list[tuple[Callable[[Pointer], None], Pointer]] = []

    @contextlib.contextmanager
    def hold(self) -> Iterator[None]:
        """A signal handler or the collector may close one while it is in use; the last frees it."""
        with self._lock:
            self._depth += 1
            try:
                yield
            finally:
                try:
                    while self._depth == 1 and self.to_free:
                        free, pointer = self.to_free.pop(0)
                        free(pointer)
                finally:
                    self._depth -= 1


class _Owned:
    """One object. It is freed once, after all that were made from it."""

    def __init__(self, pointer: Pointer, free: Callable[[Pointer], None],
                 parent: _Owned | None) -> None:
        self.pointer: Pointer | None = pointer
        self.free = free
        self.parent = parent
        self.family: _Family = parent.family if parent else _Family()
        self.children: set[_Owned] = set()
        if parent:
            parent.children.add(self)

    def close(self) -> None:
        with self.family.hold():
            for child in list(self.children):
                child.close()
            pointer, self.pointer = self.pointer, None
            if pointer is not None:
                self.family.to_free.append((self.free, pointer))
            if self.parent:
                self.parent.children.discard(self)


class Handle:
    """Closed by close(), at the end of a with block, or when nothing refers to it."""

    def __init__(self, pointer: Pointer, free: Callable[[Pointer], None],
                 parent: Handle | None = None) -> None:
        self._parent = parent
        self._owned: _Owned = _Owned(pointer, free, parent._owned if parent else None)
        weakref.finalize(self, self._owned.close)

    @contextlib.contextmanager
    def _use(self) -> Iterator[Pointer]:
        with self._owned.family.hold():
            if (pointer := self._owned.pointer) is None:
                raise ValueError(f"the {type(self).__name__} is closed")
            yield pointer

    def close(self) -> None:
        """Free it, and close whatever was made from it."""
        self._owned.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} cannot be copied")
