"""Scanning the vault on another core while this process loads DuckDB. Each takes about as long as the other."""

import marshal
import os
import sys
from collections.abc import Callable

from akw.vault.scan import Scan, scan


def start(root: str) -> Callable[[], Scan]:
    """Call the result once, for the scan. Where a fork is unsafe or fails, the scan is made then."""
    threading = sys.modules.get("threading")
    if not hasattr(os, "fork") or "duckdb" in sys.modules or (threading and threading.active_count() > 1):
        return lambda: scan(root)
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = -1
    if child == 0:
        try:
            for descriptor in (reading, 1, 2):  # Whoever reads our output must not wait for this process.
                os.close(descriptor)
            found = scan(root)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps((found.stamps, found.skipped)))
        finally:
            os._exit(0)
    os.close(writing)

    def collect() -> Scan:
        with open(reading, "rb") as pipe:
            data = pipe.read()
        try:
            if child > 0:
                os.waitpid(child, 0)
            return Scan(*marshal.loads(data))
        except (EOFError, ValueError, ChildProcessError):
            return scan(root)

    return collect
