"""Shorthand for the tests of plans, tasks and ledgers."""

from akw.work import ledger_page


def create_task(home, title="A task", *arguments):
    return home.json("task", "create", "--title", title, *arguments)["id"]


def add_item(home, kind, content, *arguments, **options):
    return home.json("ledger", "add", kind, content, *arguments, **options)


def ready_titles(home, **options):
    return [each["title"] for each in home.json("task", "next", **options)]


def sample_ledger(text="Text", name="a"):
    """A `task.ledger.json` of one commit and one locked item, with `text` in every field that takes any."""
    task_id, commit_id, item_id = (ledger_page.derived_id(name, part) for part in "tci")
    time = "2026-05-20T18:30:00+02:00"
    task = {
        "id": task_id,
        "title": text,
        "objective": text,
        "domain": "ops",
        "status": "complete",
        "tags": [text, ""],
        "created_at": time,
        "updated_at": time,
    }
    commit = {
        "id": commit_id,
        "task_id": task_id,
        "parent_commit_id": None,
        "author_type": "agent",
        "timestamp": time,
        "author_id": text,
        "session_tool": text,
        "summary": text,
        "requested_next_action": text,
        "raw_context_ref": text,
    }
    item = {
        "id": item_id,
        "task_id": task_id,
        "introduced_in_commit": commit_id,
        "superseded_in_commit": None,
        "type": "decision",
        "content": text,
        "rationale": text,
        "confidence": 1e-7,
        "provenance": text,
        "status": "locked",
        "correction_of": None,
        "created_at": time,
    }
    return {"task": task, "commits": [commit], "state_items": [item]}


def with_item_retired(ledger):
    """A later state of the sample ledger, in which a second commit has retired its item."""
    (first,) = ledger["commits"]
    (item,) = ledger["state_items"]
    second = first | {"id": ledger_page.derived_id("second"), "parent_commit_id": first["id"]}
    return {
        "task": ledger["task"] | {"updated_at": "2026-05-21T09:00:00Z"},
        "commits": [first, second],
        "state_items": [item | {"status": "deprecated", "superseded_in_commit": second["id"]}],
    }


def work_pages(home):
    """The content of every page of every plan, by its path in the vault."""
    return {path.relative_to(home.vault).as_posix(): path.read_bytes() for path in home.vault.glob("work/**/*.md")}
