"""Days are the user's, wherever they are typed or shown. What is stored stays in UTC."""

import json
import time

import pytest
from transcripts import claude_rows, write_lines

from akw.base import clock, dates

BRISBANE = {"TZ": "AEST-10"}
NEW_YORK = {"TZ": "EST5EDT,M3.2.0,M11.1.0"}


@pytest.fixture(autouse=True)
def zone_put_back(monkeypatch):
    yield
    monkeypatch.undo()
    time.tzset()


def write_turns(home, name, *turns):
    """A session of turns, each a time in UTC, a prompt and a reply."""
    messages = []
    for at, prompt, reply in turns:
        when = {"timestamp": f"{at}:00.000Z"}
        messages += [("user", prompt, when), ("assistant", reply, when)]
    write_lines(home.folder / f".claude/projects/-shop/{name}.jsonl", claude_rows(name, home.project, messages))


def on_day(home, day, zone, *words):
    hits = home.json("search", *words, "--since", day, "--until", day, env=zone)
    return [(hit["turn"], hit["date"]) for hit in hits]


def test_a_session_is_found_by_the_local_day_of_any_turn_in_whatever_zone_it_was_indexed(home, akw):
    quoted = "```\n### Turn 9 · 2026-05-07 01:00 UTC\n```"
    write_turns(
        home,
        "long",
        ("2026-05-04T20:00", "Why is the kestrel queue slow, kestrel being new?", f"The kestrel log says:\n\n{quoted}"),
        ("2026-05-09T02:00", "Now the heron", "The heron uses kestrel too."),
    )
    akw("import", env=NEW_YORK)

    assert home.json("search", "kestrel", env=BRISBANE)[0]["date"] == "2026-05-05"
    assert home.json("search", "kestrel", env=NEW_YORK)[0]["date"] == "2026-05-04"
    assert on_day(home, "2026-05-04", BRISBANE) == on_day(home, "2026-05-07", BRISBANE) == []
    assert on_day(home, "2026-05-05", BRISBANE, "kestrel") == [(1, "2026-05-05")]
    assert on_day(home, "2026-05-09", BRISBANE, "kestrel") == [(2, "2026-05-09")]
    assert on_day(home, "2026-05-08", NEW_YORK) == [(2, "2026-05-08")]
    assert on_day(home, "2026-05-08", NEW_YORK, "queue") == [(1, "2026-05-08")]
    assert len(home.json("search", "--since", "0001-01-01", "--until", "9999-12-31", env=BRISBANE)) == 1
    assert "/2026-05-04-" in home.json("search", "kestrel", env=BRISBANE)[0]["path"]


def test_words_for_days_and_expiry_follow_the_users_clock(home, akw, monkeypatch):
    write_turns(home, "s", ("2026-05-01T01:00", "Plan the kestrel", "Done."), ("2026-05-05T15:00", "Go on", "Went."))
    write_turns(home, "idle", ("2026-05-01T02:00", "Plan the heron", "Done."), ("2026-05-06T22:00", "Go on", "Went."))
    home.write("2_knowledges/freeze.md", "---\ndate: 2026-05-06\nexpires: 2026-05-06\n---\nNo deploys.\n")
    akw("import", "--since", "2026-05-01", env=BRISBANE)
    monkeypatch.setattr(clock, "now", lambda: "2026-05-06T23:00:00.000000Z")  # 7 May in Brisbane.

    yesterday = home.json("search", "--since", "yesterday", "--until", "1d", env=BRISBANE)
    assert {(hit["session_id"], hit["date"]) for hit in yesterday} == {("s", "2026-05-06"), (None, "2026-05-06")}
    (pointer,) = home.json("recall", "Carry on with yesterday's changes", env=BRISBANE)["pointers"]
    assert (pointer["session_id"], pointer["turn"]) == ("s", 2)
    assert [home.json("search", "deploys", env=zone)[0]["expired"] for zone in (BRISBANE, NEW_YORK)] == [True, False]


def test_a_day_on_which_the_clocks_change_has_its_true_length(monkeypatch):
    monkeypatch.setenv("TZ", NEW_YORK["TZ"])
    clock.follow_zone()

    assert [edge[:16] for edge in dates.span_of("2026-03-08", "2026-03-08")] == ["2026-03-08T05:00", "2026-03-09T04:00"]
    assert [edge[:16] for edge in dates.span_of("2026-11-01", "2026-11-01")] == ["2026-11-01T04:00", "2026-11-02T05:00"]


def test_a_running_watch_answers_each_caller_in_its_own_zone(home, akw):
    home.write("2_knowledges/late.md", "---\ncreated: 2026-05-04T20:00:00Z\n---\nA kestrel.\n")
    with home.watching():
        answers = [home.run("search", "kestrel", "--json", env=zone).stdout for zone in (BRISBANE, NEW_YORK)]

    assert [json.loads(answer)[0]["date"] for answer in answers] == ["2026-05-05", "2026-05-04"]
