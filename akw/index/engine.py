"""DuckDB, without its Python layer. That is for relations and data frames, and is four fifths of its import time."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import Error, IOException, connect
else:
    try:
        from _duckdb import Error, IOException, connect
    except ImportError:
        from duckdb import Error, IOException, connect

__all__ = ["Error", "IOException", "connect"]
