"""Spreading pure work over processes.

multiprocessing is not used: forking is unsafe beside DuckDB's threads, and spawning runs the caller's script again.
"""

import functools
import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_MAX_WORKERS = 3
_BATCH, _WORTH_WORKERS = 100, 1_000  # Files.
_START = "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); import akw.base.parallel as w; w.serve()"


def over_files(function: Callable[[str], Result], paths: list[str]) -> Iterator[Result]:
    """`map`, shared among the cores if there are enough files to pay for starting other processes."""
    count = min(CORES, _MAX_WORKERS) if CORES > 1 and len(paths) >= _WORTH_WORKERS else 0
    batches = (paths[at : at + _BATCH] for at in range(0, len(paths), _BATCH))
    for results in in_order(functools.partial(_each, function), batches, count):
        yield from results


def _each(function: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return [function(item) for item in items]


def in_order(function: Callable[[Item], Result], items: Iterable[Item], count: int) -> Iterator[Result]:
    """`map`, a few items ahead, in `count` other processes. What fails there is done again here."""
    if count < 1:
        yield from map(function, items)
        return
    own, started = threading.local(), list[subprocess.Popen[bytes]]()

    def ask(item: Item) -> Result:
        if not hasattr(own, "process"):
            command, pipe = [sys.executable, "-P", "-c", _START], subprocess.PIPE
            own.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            started.append(own.process)
            pickle.dump(sys.path, own.process.stdin)
        pickle.dump((function, item), own.process.stdin)
        own.process.stdin.flush()
        answer: Result = pickle.load(own.process.stdout)
        return answer

    def collect() -> Result:
        item, future = waiting.popleft()
        return function(item) if future.exception() else future.result()

    waiting: deque[tuple[Item, Future[Result]]] = deque()
    pool = ThreadPoolExecutor(count)
    try:
        for item in items:
            waiting.append((item, pool.submit(ask, item)))
            if len(waiting) > 2 * count:
                yield collect()
        while waiting:
            yield collect()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for process in started:
            process.kill()
        pool.shutdown()
        for process in started:
            process.communicate()


def serve() -> None:
    """A worker's life. It ends when its input does, so it never outlives its caller."""
    while True:
        try:
            function, item = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        pickle.dump(function(item), sys.stdout.buffer)
        sys.stdout.buffer.flush()
