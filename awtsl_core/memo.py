"""Digests of whole arrays, and a small cache that threads can share."""

import hashlib
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

import numpy as np

T = TypeVar("T")


def digest(*parts: object) -> str:
    """A digest of every byte of each array, and of the `repr` of anything else."""
    state = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray) and part.dtype.kind in "biuf":
            state.update(f"{part.dtype}{part.shape}".encode())
            state.update(np.ascontiguousarray(part).ravel().view(np.uint8).data)
        else:
            state.update(repr(part.tolist() if isinstance(part, np.ndarray) else part).encode())
        state.update(b"\0")
    return state.hexdigest()[:32]


class Memo(Generic[T]):
    """Keeps the values used last, up to a total `weigh` of `capacity`; by default each weighs 1.

    The newest value always stays. Threads that ask for the same key at once compute it once. Every caller
    gets the same value, so the arrays in it are made read-only.
    """

    def __init__(self, capacity: float, weigh: Callable[[T], float] = lambda _: 1) -> None:
        self._capacity = capacity
        self._weigh = weigh
        self._values: OrderedDict[Hashable, tuple[T, float]] = OrderedDict()
        self._computing: set[Hashable] = set()
        self._changed = threading.Condition()
        _memos.add(self)

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        with self._changed:
            self._changed.wait_for(lambda: key not in self._computing)
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key][0]
            self._computing.add(key)
        try:
            value = compute()
            self.put(key, value)
            return value
        finally:
            with self._changed:
                self._computing.discard(key)
                self._changed.notify_all()

    def put(self, key: Hashable, value: T) -> None:
        _freeze(value, set())
        with self._changed:
            self._values[key] = value, self._weigh(value)
            self._values.move_to_end(key)
            while len(self._values) > 1 and sum(weight for _, weight in self._values.values()) > self._capacity:
                self._values.popitem(last=False)

    def peek(self, key: Hashable) -> T | None:
        """The value if it is ready, without computing or waiting."""
        with self._changed:
            return self._values[key][0] if key in self._values else None

    def forget(self, key: Hashable) -> None:
        with self._changed:
            self._values.pop(key, None)

    def clear(self) -> None:
        with self._changed:
            self._values.clear()


def _freeze(value: object, seen: set[int]) -> None:
    """Through containers and the product's own objects."""
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
        return
    if isinstance(value, tuple | list):
        parts: Iterable[object] = value
    elif isinstance(value, dict):
        parts = value.values()
    elif type(value).__module__.startswith("awtsl_core") and not isinstance(value, Memo):
        parts = getattr(value, "__dict__", {}).values()
    else:
        return
    for part in list(parts):  # another thread may be filling in a cached property
        if not isinstance(part, str | float | int) and id(part) not in seen:
            seen.add(id(part))
            _freeze(part, seen)


_memos: weakref.WeakSet[Memo] = weakref.WeakSet()


def forget_everything() -> None:
    """Empty every cache, as in a fresh process."""
    for memo in list(_memos):
        memo.clear()
