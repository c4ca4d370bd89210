"""Pages that forgetting renamed and rewrote are still the same pages to sync."""

import shutil

import pytest
from machines import sync
from recording import say


def restore(machine, backup, remote):
    shutil.rmtree(machine.json("restore", backup, "--force")["set_aside"])
    return machine.json("sync", "--remote", remote, "--sessions")


def plan_to_mail(machine):
    machine.akw("plan", "create", "--title", "p", "--spec", "Write to Quuxley.")
    machine.akw("task", "create", "--title", "Mail Quuxley")
    machine.akw("plan", "approve")
    say(machine, "mail", "Quuxley wants a letter", "Done.", end=True)


def test_a_backup_from_before_a_forget_doubles_nothing_and_keeps_nothing(pair, remote):
    a, b = pair
    plan_to_mail(a)
    for machine in (b, a):
        machine.akw("sync", "--sessions")
    a.akw("backup", a.root / "m.zip")
    a.akw("forget", "--matching", "Quuxley", "--yes")
    a.akw("forget", "--session", "others", "--yes")
    a.akw("sync")

    done = restore(a, a.root / "m.zip", remote)

    assert (done["conflicts"], done["awaiting_confirmation"], done["pushed"]) == ([], [], [])
    assert [task["title"] for task in a.json("task", "list")] == ["Mail [forgotten]"]
    assert len(a.drafts()) == 1
    assert a.found("heron") == []


@pytest.mark.parametrize("is_claim_first", [False, True])
def test_a_forget_leaves_what_another_machine_did_to_the_page(pair, is_claim_first):
    a, b = pair
    plan_to_mail(a)
    notes = [f"1_drafts/2_notes/quuxley-{name}.md" for name in ("owes", "pays", "writes")]
    for path in notes:
        a.write(path, f"# Quuxley\n\nQuuxley is in {path[-7:-3]}.\n")
    for machine in pair:
        machine.akw("sync", "--sessions")
    (task,) = b.json("task", "list")
    b.akw("task", "claim", task["id"])
    b.write(notes[0], b.read(notes[0]).replace("is in", "was in"))
    a.akw("forget", "--matching", "Quuxley", "--yes")

    done = sync(b, a) if is_claim_first else sync(a, b)

    assert [each["conflicts"] + each["removed"] for each in done] == [[], [], []]
    for machine in pair:
        (task,) = machine.json("task", "list")
        assert (task["title"], task["status"]) == ("Mail [forgotten]", "in_progress")
        assert "[forgotten] was in" in machine.read("1_drafts/2_notes/forgotten-owes.md")
        assert len(machine.drafts()) == 2
