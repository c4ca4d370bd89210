"""Locks between processes. The system releases them when their holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager

from akw.base.errors import Unavailable


@contextmanager
def locked(path: str, *, wait: float, what: str) -> Iterator[None]:
    """Hold the lock at `path`, waiting at most `wait` seconds for it. `what` names the thing that it guards."""
    import filelock  # It imports asyncio, which commands that only read should not pay for.

    lock = filelock.FileLock(path, timeout=wait, poll_interval=0.01)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise Unavailable(f"Another akw process is writing {what}.", hint="Try again in a moment.") from None
    try:
        yield
    finally:
        lock.release()
