"""`claim_pairs.tsv` is model-labelled. The judge was tuned on its `tune` rows, and never on its `held` rows."""

import csv
import os
from pathlib import Path

import pytest
from proposals import promoted, propose

from akw.review import claims, contradiction

with Path(__file__).with_name("claim_pairs.tsv").open(encoding="utf-8") as table:
    PAIRS = list(csv.DictReader(table, delimiter="\t"))


def misjudged(part):
    """The pairs that are marked wrongly, and those that are missed. The order of a pair does not count."""
    false_alarms, missed = [], []
    for row in PAIRS:
        pair = row["first"], row["second"]
        is_marked = contradiction.contradict(*pair)
        assert is_marked == contradiction.contradict(*reversed(pair)), pair
        if row["part"] == part and is_marked != (row["label"] == "contradict"):
            (false_alarms if is_marked else missed).append(pair)
    return false_alarms, missed


def test_the_judge_marks_contradictions_and_little_else():
    assert misjudged("tune") == ([], [])
    false_alarms, missed = misjudged("held")
    assert len(false_alarms) <= 2
    assert len(missed) <= 8


def test_no_claim_is_the_opposite_of_its_rewording_or_the_same_as_another():
    for row in PAIRS:
        pair = row["first"], row["second"]
        if row["part"] == "tune" and row["label"] == "same":
            assert not claims.are_opposed(*pair), pair
        elif row["part"] == "tune":
            assert claims.compare(*pair) != claims.SAME, pair


@pytest.mark.usefixtures("akw")
def test_both_pages_are_marked_with_which_is_newer(home):
    old = promoted(home, "Use Postgres 15")
    os.utime(home.vault / old, (1, 1))
    new = promoted(home, "Use MySQL 8")
    notes = "---\nproject: shop\ndate: 2020-01-01\n---\n# Notes\n\nWe ship weekly.\n\n## Ruled out\n\nUse SQLite.\n"
    home.write("2_knowledges/notes.md", notes)
    home.write("2_knowledges/blog.md", "---\nproject: blog\n---\nUse MariaDB 11\n")
    for name, port in (("Billing", 81), ("Search", 82)):
        home.write(f"2_knowledges/{name}.md", f"---\nproject: shop\n---\n# {name} service\n\nThe port is {port}.\n")

    briefing = home.json("context")

    assert {page["path"]: page["contradicts"] for page in briefing["guidance"] if page["contradicts"]} == {
        old: [new],
        new: [old],
    }
    assert f"contradicts {new}, which is newer" in briefing["text"]
    assert f"contradicts {old}, which is older" in briefing["text"]
    found = {each["path"]: each["message"] for each in home.json("lint") if each["rule"] == "contradiction"}
    assert (sorted(found), new in found[old]) == (sorted([old, new]), True)


@pytest.mark.usefixtures("akw")
def test_a_page_that_only_mentions_a_subject_does_not_answer_for_it(home):
    sections = "## Tabs\n\nOld files mix tabs.\n\n## Makefiles\n\nUse tabs.\n\n## Ruled out\n\nUse tabs everywhere.\n"
    home.write("2_knowledges/style.md", f"---\nproject: shop\n---\n# Style\n\nHow we lay out code.\n\n{sections}")
    lacks = promoted(home, "The test image has no deps")

    assert propose(home, "Use tabs everywhere")["outcome"] == "created"
    assert propose(home, "Use tabs")["outcome"] == "created"
    assert propose(home, "The test image lacks the dependencies")["path"] == lacks


@pytest.mark.parametrize(
    ("first", "second", "are_opposed", "contradict"),
    [
        ("Retry at most 3 times", "Retry at least 3 times", True, True),
        ("Retry at most 3 times", "Retry at least 10 times", False, True),
        ("Retry at most 10 times", "Retry at least 3 times", False, False),
        ("Copy data from staging to production", "Copy data from production to staging", True, False),
        ("Never copy data from staging to production", "Never copy data from production to staging", False, False),
        ("The api calls the worker", "The worker calls the api", True, False),
        ("We deploy with Ansible", "We used to deploy with Ansible", True, False),
    ],
)
def test_a_reversed_claim_gets_a_warning_and_a_mark_only_if_both_cannot_hold(first, second, are_opposed, contradict):
    for pair in ((first, second), (second, first)):
        assert (claims.are_opposed(*pair), contradiction.contradict(*pair)) == (are_opposed, contradict)
