import time
from contextlib import closing

from recording import send

from akw.base.locations import Locations
from akw.hosts.event import END, PROMPT, RECORD, REPLY, Entry
from akw.review import inbox
from akw.web import finder
from akw.workspace import Workspace


def test_in_a_large_vault_a_lesson_is_found_in_the_background(home, akw, monkeypatch):
    monkeypatch.setattr(finder, "_LARGE_VAULT", 0)
    monkeypatch.setattr(inbox, "add_found", None)  # This process must not do it.
    send(home, "a", RECORD, Entry(PROMPT, "No, we never use unittest.mock."), Entry(REPLY, "Understood."))
    send(home, "a", END)

    with closing(finder.Finder()) as looking, Workspace(Locations(str(home.data))) as space:
        looking.look(space)
        deadline = time.monotonic() + 60
        while not (found := list(home.vault.glob("1_drafts/2_knowledges/*.md"))) and time.monotonic() < deadline:
            time.sleep(0.05)

    assert ["unittest.mock" in page.read_text() for page in found] == [True]
