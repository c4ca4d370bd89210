from contextlib import closing

import pytest

from akw.base.locations import Locations
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown.page import load_page
from akw.vault.scan import scan

PAGES = {
    "plain": "---\ntags: [bird]\nproject: zoo\n---\n# Plain\n\nA heron.\n",
    "no-block": "A heron.\n",
    "empty-block": "---\n---\nA heron.\n",
    "never-closed": "---\ntitle: Open\nA heron.\n",
    "broken-yaml": "---\ntitle: [unclosed\ntags: a: b\n---\nA heron.\n",
    "a-list": "---\n- one\n- two\n---\nA heron.\n",
    "odd-keys": "---\n? complex\n: key\ntitle: Odd\n---\nA heron.\n",
    "a-rule-later": "---\ntitle: Prose\n\nA heron.\n\n---\nMore.\n",
    "nested": "---\nbase: &base {a: [1, 2]}\ncopy: *base\n---\nA heron.\n",
    "windows": "\ufeff---\r\ntitle: Windows\r\n---\r\nA heron.\r\n",
    "utf-16": "---\ntitle: Wide\n---\nA heron.\n".encode("utf-16"),
    "latin-1": "---\ntitle: Café\n---\nA heron.\n".encode("latin-1"),
}


@pytest.fixture(autouse=True)
def indexed(home, akw):
    for name, text in PAGES.items():
        home.write(f"2_knowledges/{name}.md", text)
    home.converse("Where does the heron nest?")
    akw("reindex")


def modules_loaded_by_search(home, *arguments):
    ran = home.run("search", *arguments, "--limit", 0, env={"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "akw.index.record" in modules
    assert all(f"{name}.md" in ran.stdout for name in PAGES)
    return modules


@pytest.mark.parametrize("arguments", [["heron"], ["heron", "--json"], ['"heron"', "--explain"]])
def test_a_search_of_an_unchanged_vault_parses_no_yaml(home, arguments):
    assert modules_loaded_by_search(home, *arguments) & {"frontmatter", "yaml"} == set()


def test_a_search_of_an_unchanged_vault_loads_nothing_that_builds_the_index(home):
    building = {"akw.index.builder", "akw.index.columns", "akw.index.passages", "akw.index.row", "loky"}

    assert modules_loaded_by_search(home, "heron") & building == set()


def test_a_page_from_its_record_equals_the_page_from_its_file(home):
    locations = Locations(str(home.data))
    with closing(Index(locations)) as index:
        index.compare(scan(locations.vault))
        records = index.records([page_id for (page_id,) in index.select("page", PageFilter())])

    assert len(records) > len(PAGES)
    for record in records.values():
        assert record.page(locations.vault) == load_page(locations.vault, record.entry.path)
