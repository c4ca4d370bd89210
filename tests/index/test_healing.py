"""An index that is damaged, or was written by another DuckDB, is built again by whichever command notices."""

import time

import pytest
from search_pages import alter_parts, part_files, write_worker_pages

from akw.base.locations import Locations
from akw.index.filter import PageFilter
from akw.search import query, refresh
from akw.search.query_run import Search
from akw.workspace import Workspace

CRASH = "2_knowledges/crash.md"
QUESTION = "why do the workers crash right after a deploy?"
RANKING_TABLES = ["pages", "postings", "records"]
ANOTHER_HASH = "UPDATE listing SET hash_probe = xor(hash_probe, 1); UPDATE postings SET term = xor(term, 1)"


@pytest.fixture
def pages(home, akw):
    write_worker_pages(home)


@pytest.mark.parametrize("damage", ["garbage", "truncated", "middle"])
def test_a_damaged_index_rebuilds_itself(home, pages, damage):
    expected = home.found("workers")
    (part,) = part_files(home)
    data = part.read_bytes()
    part.write_bytes(
        {"garbage": b"junk", "truncated": data[:20_000], "middle": data[:13_000] + bytes(len(data) - 13_000)}[damage]
    )

    assert home.found("workers") == expected


def drop_table(home, table):
    """Damage the index so that it still opens, and only a query of this table notices. Returns the damaged files."""
    return alter_parts(home, f"DROP TABLE {table}")


def are_gone(files):
    return not any(file.exists() for file in files)


@pytest.mark.parametrize(
    ("command", "table"),
    [
        *((["search", QUESTION], table) for table in RANKING_TABLES),
        (["search", "wrokers"], "words"),
        *((["recall", QUESTION], table) for table in RANKING_TABLES),
        (["memory", "ls"], "pages"),
        (["memory", "ls", "--json"], "pages"),
        *((["links", "2_knowledges/other.md"], table) for table in RANKING_TABLES),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_command_heals_damage_that_only_its_query_notices(home, akw, pages, command, table):
    expected = akw(*command)
    damaged = drop_table(home, table)

    result = akw(*command)

    assert CRASH in result.stdout
    assert (result.stdout, result.stderr) == (expected.stdout, expected.stderr)
    assert are_gone(damaged)


@pytest.mark.parametrize("table", RANKING_TABLES)
def test_propose_heals_the_index_and_writes_its_proposal_once(home, akw, pages, table):
    akw("reindex")
    damaged = drop_table(home, table)

    proposed = home.json("propose", "Workers need a restart after each deploy")

    assert (proposed["outcome"], proposed["seen"]) == ("created", 1)
    assert list(home.vault.glob("1_drafts/2_knowledges/*.md")) == [home.vault / proposed["path"]]
    assert are_gone(damaged)


def test_a_search_finds_nothing_when_no_time_is_left_to_heal(home, akw, pages):
    """Recall in a hook searches with such a deadline."""
    akw("reindex")
    drop_table(home, "records")

    with (
        Workspace(Locations(str(home.data))) as space,
        refresh.index_of_disk(space, deadline=time.monotonic()) as index,
    ):
        assert Search(index, query.plain(QUESTION), PageFilter()).best(10) == []


def test_a_real_search_heals_a_changed_byte_in_a_record(home, akw):
    home.write("2_knowledges/long.md", "A grey heron stands in the pool.\n\n" * 10_000)  # Its record fills blocks.
    akw("reindex")
    (part,) = part_files(home)
    data = bytearray(part.read_bytes())
    middle = (data.index(b"grey heron stand ") + data.rindex(b"grey heron stand ")) // 2
    data[data.index(b"grey heron stand ", middle)] ^= 1
    part.write_bytes(data)
    akw("memory", "ls")
    assert part.exists()

    ran = home.run("search", "heron")

    assert (ran.returncode, ran.stderr) == (0, "")
    assert "long.md" in ran.stdout
    assert not part.exists()


def test_search_rebuilds_a_part_that_has_another_hash_function(home, akw, pages):
    akw("reindex")
    foreign = alter_parts(home, ANOTHER_HASH)

    assert home.found("pool fork") == [CRASH]
    assert are_gone(foreign)


def test_the_briefing_works_with_a_part_that_has_another_hash_function(home, akw):
    home.write("2_knowledges/rule.md", "---\npinned: true\n---\n# Drain the queue first\n")
    for number in range(310):  # With fewer pages, a briefing does not open the index.
        home.write(f"1_drafts/2_notes/{number}.md", "Filler.")
    akw("reindex")
    foreign = alter_parts(home, ANOTHER_HASH)

    assert "Drain the queue first" in akw("context").stdout
    assert are_gone(foreign)


def test_doctor_works_with_a_part_that_has_another_hash_function(home, akw, pages):
    healthy = home.run("doctor")
    akw("reindex")
    alter_parts(home, ANOTHER_HASH)

    ran = home.run("doctor")

    assert (ran.returncode, ran.stderr) == (healthy.returncode, "")
    assert "0 pages; the next search adds" in ran.stdout
