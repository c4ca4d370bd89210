"""DuckDB without its Python layer, which is for relations and data frames and takes four fifths of its import time.

Functions import this module only when they need it, so that DuckDB can load on a thread meanwhile (`search.warmup`).
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import Error, IOException, connect
else:
    try:
        from _duckdb import Error, IOException, connect
    except ImportError:
        from duckdb import Error, IOException, connect

__all__ = ["Error", "IOException", "connect"]
