"""Spreading pure work over other processes, with loky.

The standard library's pool does not fit: forking is unsafe beside DuckDB's threads, and spawning runs the script of a
program that calls `akw.open()` again.
"""

import functools
import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

from akw.base.errors import Unavailable

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
WORKERS = min(CORES, 3)
_FILES_PER_BATCH = 100
_FILES_WORTH_WORKERS = 1_000
_ITEMS_AHEAD = 2  # For each worker. More would only hold more results in memory.
_ALLOCATIONS_PER_COLLECTION = 50_000  # The work makes many small objects, and few cycles.


class _KeptPool:
    """A pool that is started when it is first wanted, and ends with the stack."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self.is_started = False

    @functools.cached_property
    def pool(self) -> Executor | None:
        self.is_started = True
        return self._stack.enter_context(_new_pool(WORKERS))


_kept_pool: ContextVar[_KeptPool | None] = ContextVar("kept_pool", default=None)


@contextmanager
def one_pool() -> Iterator[None]:
    """Let all the steps of a long job use the same workers, which are started when one first wants them."""
    thresholds = gc.get_threshold()
    with ExitStack() as stack:
        stack.callback(_kept_pool.reset, _kept_pool.set(_KeptPool(stack)))
        stack.callback(gc.set_threshold, *thresholds)
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        yield


def has_workers() -> bool:
    """Whether the workers of `one_pool` are running, so that even a small job is worth sharing."""
    kept = _kept_pool.get()
    return kept is not None and kept.is_started and kept.pool is not None


def over_files(function: Callable[[str], Result], paths: list[str]) -> Iterator[Result]:
    """Apply a function to each path, in order. Other processes share the work if there is enough to pay for them."""
    is_worth_sharing = has_workers() or (CORES > 1 and len(paths) >= _FILES_WORTH_WORKERS)
    workers = WORKERS if is_worth_sharing else 0
    size = _FILES_PER_BATCH if len(paths) >= _FILES_WORTH_WORKERS else _FILES_PER_BATCH // 5
    batches = (paths[at : at + size] for at in range(0, len(paths), size))
    for results in in_order(functools.partial(_each, function), batches, workers):
        yield from results


def in_order(function: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """Apply a function to each item in other processes, and give the results in order.

    The workers run a few items ahead. What one of them raises is raised here.
    """
    with _pool(workers) as pool:
        if pool is None:
            yield from map(function, items)
            return
        waiting: deque[Future[Result]] = deque()
        try:
            for item in items:
                waiting.append(pool.submit(_in_worker, function, item))
                if len(waiting) > _ITEMS_AHEAD * workers:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()
        except BrokenExecutor as error:
            raise Unavailable(
                "A worker process ended before its work was done.",
                hint="The system may have run out of memory. Nothing is lost; run the command again.",
            ) from error


def _pool(workers: int) -> AbstractContextManager[Executor | None]:
    if workers < 1:
        return nullcontext()
    kept = _kept_pool.get()
    return nullcontext(kept.pool) if kept else _new_pool(workers)


@contextmanager
def _new_pool(workers: int) -> Iterator[Executor | None]:
    """A pool of workers. It is None if the system has no semaphores, as in some sandboxes."""
    import loky

    with _safe_import_path():
        try:
            pool = loky.ProcessPoolExecutor(workers, initializer=_prepare_worker, initargs=(os.getpid(),))
        except (OSError, NotImplementedError):
            yield None
            return
        try:
            yield pool
        finally:
            pool.shutdown()


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """Keep new interpreters from importing a file such as `random.py` out of the user's working folder."""
    was_set = "PYTHONSAFEPATH" in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop("PYTHONSAFEPATH", None)


def _prepare_worker(caller: int) -> None:
    """Leave Ctrl-C to the caller, and end when the caller is killed."""

    def end_with_caller() -> None:
        while os.getppid() == caller:
            time.sleep(0.2)
        os._exit(1)

    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # On Windows a launcher stands between the two, and a parent's id never changes.
        threading.Thread(target=end_with_caller, daemon=True).start()


def _in_worker(function: Callable[[Item], Result], item: Item) -> Result:
    """Do one item, and set aside what outlives it. loky collects garbage each second, and would walk every cache."""
    result = function(item)
    gc.collect()
    gc.freeze()
    return result


def _each(function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return [function(item) for item in items]
