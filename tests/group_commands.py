"""Capturing a session with `akw group` commands, as a script would."""

import json

from akw.base import clock


def say(home, prompt, reply, *options, session_id=None, **how):
    own = {"session_id": session_id} if session_id else {}
    assert home.akw("group", "prompt", *options, stdin=json.dumps(own | {"prompt": prompt}), **how).stdout == ""
    assert (
        home.akw("group", "turn", *options, stdin=json.dumps(own | {"last_assistant_message": reply}), **how).stdout
        == ""
    )


def start(home, *options, **how):
    return home.akw("group", "start", *options, **how).stdout.strip()


def age(home, **how_long):
    home.sql("UPDATE segments SET started_at = ?1, latest_at = ?1", clock.ago(**how_long))
