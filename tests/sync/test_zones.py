import time

from machines import pages, sync
from transcripts import claude_transcript


def test_a_session_that_machines_in_two_zones_both_import_is_no_conflict(pair):
    a, b = pair
    for machine in pair:
        machine.akw("sync", "--sessions")
    sync(a, b)
    for machine, zone in ((a, "AEST-10"), (b, "PST8")):
        transcript = claude_transcript(machine, "both", "Why is the kestrel slow?", "It polls.", cwd=a.project)
        machine.akw("import", transcript, env={"TZ": zone})
    time.tzset()

    assert [done["conflicts"] for done in sync(a, b)] == [[]] * 3
    assert pages(a) == pages(b)
