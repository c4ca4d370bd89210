"""Recording a session in this process, which is much quicker than running its hooks."""

from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.capture import recorder
from akw.capture.catch_up import catch_up
from akw.hosts.event import END, PROMPT, RECORD, REPLY, Entry, Event
from akw.workspace import Workspace


def send(home, session_id, kind, *entries):
    locations = Locations(str(home.data))
    event = Event(kind, "claude", session_id, folder=str(home.project), entries=list(entries))
    recorder.capture(locations, Settings(locations.settings), event, wait=5)


def say(home, session_id, *texts, end=False, draft=True):
    """Record prompts and replies in turn, and write the drafts."""
    for number, text in enumerate(texts):
        send(home, session_id, RECORD, Entry(REPLY if number % 2 else PROMPT, text))
    if end:
        send(home, session_id, END)
    if draft:
        with Workspace(Locations(str(home.data))) as space:
            catch_up(space)


def times_said(home, *texts):
    """How often each text is in the conversations on the vault's pages."""
    pages = [path.read_text().partition("\n## Conversation\n")[2] for path in home.vault.rglob("*.md")]
    return [sum(page.count(text) for page in pages) for text in texts]
