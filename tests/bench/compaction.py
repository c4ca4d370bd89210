"""How the briefing after a compaction grows with the session that it gives back."""

import time

from harness import bench, report

from akw.base.locations import Locations
from akw.briefing.session_start import brief_session
from akw.capture import recorder
from akw.hosts.event import COMMAND, FILE, PROMPT, RECORD, REPLY, Entry, Event
from akw.journal import database
from akw.workspace import Workspace, agent_actor


def turn(number):
    return [
        Entry(PROMPT, f"Port handler {number} to the new router. Don't change its name. " + "Here is more. " * 20),
        *(Entry(COMMAND, f"pytest tests/test_{number}_{step}.py 2>&1 | tail -5") for step in range(5)),
        Entry(FILE, f"src/handler_{number}.py"),
        Entry(REPLY, "The handler is ported, and its tests pass. " * 30),
    ]


def seconds(home, turns):
    """The least processor time that three briefings of a session of this length took."""
    session = f"long-{turns}"
    folder = str(home.project)
    with Workspace(Locations(str(home.data)), actor=agent_actor("claude", session), folder=folder) as space:
        with database.transaction(space.journal):
            for number in range(turns):
                recorder.apply(space.journal, Event(RECORD, "claude", session, folder=folder, entries=turn(number)))
        taken = []
        for _ in range(3):
            started = time.process_time()
            brief_session(space, opening=False, compacted=True)
            taken.append(time.process_time() - started)
    return min(taken)


def main():
    taken = {}
    for turns in (500, 2_000):
        with bench() as home:
            taken[turns] = seconds(home, turns)
    detail = f"{taken[500] * 1000:.0f} ms and {taken[2_000] * 1000:.0f} ms"
    report("a briefing after 2,000 turns, against 500", taken[2_000] / taken[500], 5, "x", detail=detail)


if __name__ == "__main__":
    main()
