import random

import pytest
from machines import PAGE, edit, pages, sync

from akw.base.locations import Locations
from akw.review import inbox
from akw.workspace import Workspace


def test_a_real_conflict_keeps_both_and_shows_in_review(pair):
    a, b = pair
    a.akw("plan", "create", "--title", "Queue", "--spec", "S")
    a.akw("plan", "approve")
    task = a.json("task", "create", "--title", "T")["id"]
    sync(a, b)
    for machine, word in ((a, "left"), (b, "right")):
        edit(machine, "two", word)
        machine.akw("task", "claim", task)
    sync(a, b)

    assert pages(a) == pages(b)
    first, second = a.json("review")
    assert (first["kind"], "claimed" in second["title"]) == ("conflict", True)
    assert ("left" in a.read(PAGE), "right" in a.read(first["path"])) == (True, True)
    assert not any(b"<<<<" in data for data in pages(a).values())
    assert len(b.json("task", "list")) == 1


def test_a_move_takes_the_other_machines_edit_along_and_a_deletion_loses_none(pair):
    a, b = pair
    a.write("2_knowledges/gone.md", "old")
    sync(a, b)
    (a.vault / PAGE).rename(a.vault / "2_knowledges/moved.md")
    (a.vault / "2_knowledges/gone.md").unlink()
    edit(b, "two", "TWO")
    b.write("2_knowledges/gone.md", "edited")
    sync(a, b)

    assert ("TWO" in a.read("2_knowledges/moved.md"), (b.vault / PAGE).exists()) == (True, False)
    assert [a.read(item["path"]) for item in a.json("review")] == ["edited"]

    # A page that is deleted only after a conflict was not deleted by either side of it.
    for machine, text in zip(pair, ("mine", "yours"), strict=True):
        machine.write("2_knowledges/moved.md", text)
    sync(a, b)
    (a.vault / "2_knowledges/moved.md").unlink()
    with Workspace(Locations(str(a.data)), folder=str(a.project)) as space:
        gone, moved = (inbox.detail(space, item) for item in inbox.queued(space))
    assert (gone.deleted_by, moved.deleted_by) == (gone.sides.page_by, "")


@pytest.mark.parametrize("acts", [("promote", "reject"), ("reject", "promote")])
def test_opposite_decisions_are_a_conflict(pair, acts):
    path = pair[0].json("propose", "Use tabs")["path"]
    sync(*pair)
    for machine, act in zip(pair, acts, strict=True):
        machine.akw(act, path)
    sync(*pair)

    assert pages(pair[0]) == pages(pair[1])
    assert [item["kind"] for item in pair[0].json("review")] == ["conflict"]
    assert pair[0].json("context")["guidance"] == []


@pytest.mark.parametrize(("command", "kept"), [("promote", "from b"), ("reject", "from a")])
def test_a_conflict_reaches_the_briefing_and_a_command_settles_it(pair, command, kept):
    a, b = pair
    edit(a, "tags: [a]", "pinned: true")
    sync(a, b)
    edit(a, "two", "from a")
    edit(b, "two", "from b")
    sync(a, b)
    assert all(words in a.akw("context").stdout for words in ("1 sync conflict", "waits for review"))

    a.akw(command, a.json("review")[0]["path"])

    assert (kept in a.read(PAGE), a.json("review")) == (True, [])
    assert [each["path"] for each in a.json("context")["guidance"]] == [PAGE]


@pytest.mark.parametrize("seed", range(3))
def test_random_offline_work_converges_and_loses_no_line(pair, seed):
    chance, written = random.Random(seed), set()
    for step in range(40):
        machine, line = chance.choice(pair), f"line {step} was written\n"
        own = sorted(path for path in pages(machine) if path.startswith("2_knowledges/"))
        act, path = chance.choice(["add", "insert", "insert", "move", "sync", "sync"]), chance.choice(own)
        if act == "sync":
            machine.akw("sync")
        elif act == "move" and not (target := machine.vault / f"2_knowledges/moved-{chance.randrange(3)}.md").exists():
            (machine.vault / path).rename(target)
        elif act == "insert":
            lines = machine.read(path).splitlines(keepends=True)
            lines.insert(chance.randint(len(lines) - 1, len(lines)), line)
            machine.write(path, "".join(lines))
            written.add(line)
        elif act == "add" and not (machine.vault / (new := f"2_knowledges/new-{chance.randrange(3)}.md")).exists():
            machine.write(new, line)
            written.add(line)

    sync(*pair)

    assert pages(pair[0]) == pages(pair[1])
    everything = b"".join(pages(pair[0]).values()).decode()
    assert [line for line in written if line not in everything] == []
    assert "<<<<<<<" not in everything


def test_two_plans_that_were_given_one_name_stay_two(pair):
    a, b = pair
    for machine, name in ((a, "Redis"), (b, "Kafka")):
        machine.environment["AKW_PROJECT"] = "shop"
        machine.akw("plan", "create", "--title", name, "--name", "queue", "--spec", f"Use {name}.")
        machine.akw("plan", "approve")
        machine.akw("task", "create", "--title", f"Install {name}")

    assert [each["conflicts"] for each in sync(a, b)] == [[], [], []]

    summaries = [a.json("plan", "summary", plan["name"]) for plan in a.json("plan", "list")]
    assert {each["plan"]["spec"]: [task["title"] for task in each["tasks"]] for each in summaries} == {
        "Use Redis.": ["Install Redis"],
        "Use Kafka.": ["Install Kafka"],
    }
