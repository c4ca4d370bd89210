"""What a release offered keeps working. `fixtures/released-surface.txt` lists it, one item a line.

New items are allowed. This adds them to the list, and never removes any:

    AKW_TEST_ADD_SURFACE=1 pytest tests/product/test_released_surface.py
"""

import os

import pytest
from surface import commands, hooks, json_keys, mcp_tools, python_names, released, web

KINDS = {"cli": commands, "hook": hooks, "json": json_keys, "mcp": mcp_tools, "python": python_names, "web": web}


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_that_was_released_is_gone(home, kind):
    today = set(KINDS[kind].gather(home))

    broken = released.breaks(kind, today)
    if broken:
        pytest.fail("\n".join(broken), pytrace=False)
    if os.environ.get("AKW_TEST_ADD_SURFACE"):
        released.add(today)


def test_every_listed_item_is_of_a_kind_that_is_checked():
    assert {item.partition(" ")[0] for item in released.load()} == set(KINDS)


def test_a_requirement_may_go_but_only_a_new_owner_may_bring_one():
    listed = released.load()
    lost = {"mcp search: requires query", "mcp search: argument limit"}
    gained = {"mcp search: requires tier", "mcp search: argument colour", "mcp paint: requires colour"}

    assert released.breaks("mcp", (listed - lost) | gained) == [
        "Gone: mcp search: argument limit",
        "Newly required: mcp search: requires tier",
    ]
