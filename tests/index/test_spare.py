"""A process keeps one empty DuckDB between workspaces."""

from akw.base.locations import Locations
from akw.index import parts
from akw.index.index import Index
from akw.vault.scan import scan

ATTACHED = "SELECT database_name FROM duckdb_databases() WHERE NOT internal"


def filled(home):
    index = Index(Locations.find())
    index.refresh(scan(str(home.vault)), unsaved={"2_knowledges/unsaved.md": "a raven"})
    index.refresh(scan(str(home.vault)), unsaved={"2_knowledges/unsaved.md": "a robin"})
    return index


def test_the_next_index_gets_the_spare_with_nothing_of_the_last_in_it(home, akw):
    home.write("2_knowledges/page.md", "a heron")
    assert home.found("heron")
    index = filled(home)
    used = index.db
    index.close()

    with parts.connect(str(home.root)) as first, parts.connect(str(home.root)) as second:
        assert (first is used, second is used) == (True, False)
        assert first.execute(ATTACHED).fetchall() == [("memory",)]
        assert first.execute("SELECT current_setting('temp_directory')").fetchone()[0].startswith(str(home.root))


def test_a_large_index_gets_threads_and_is_not_kept(home, akw, monkeypatch):
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    home.write("2_knowledges/long.md", "heron pool " * 30_000)
    index = filled(home)
    used = index.db

    assert index.fetch("SELECT current_setting('threads'), current_setting('async_threads') > 0") == [(2, True)]
    index.close()
    with parts.connect(str(home.root)) as fresh:
        assert fresh is not used
