"""Locks and caches that a forked child can use, whatever its parent's other threads were doing."""

import os
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


def wait_before_forks(lock: Any) -> None:
    """Let no fork happen while another thread holds a re-entrant lock, which the child could then never get."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)


def fork_safe_lock() -> "threading.RLock":
    """A lock for the life of the process. Hold it briefly, and take no other while it is held."""
    lock = threading.RLock()
    wait_before_forks(lock)
    return lock


class cached_property(Generic[Value]):  # noqa: N801
    """As in `functools`, but without Python 3.11's one lock for all instances, which stalls threads and hangs forks."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
