"""A person's save that lands while akw is making a page's next version."""

import os

import pytest

from akw.base import files
from akw.capture import draft_text

NOTE = "\nMy own note.\n"


def append_in_place(page):
    with open(page, "a") as file:
        file.write(NOTE)


def save_by_rename(page):
    saved = page.with_name("saved.tmp")
    saved.write_text(page.read_text() + NOTE)
    saved.replace(page)


def before_the_first_call(monkeypatch, module, name, action):
    """Let the person act at an exact moment of akw's work."""
    real = getattr(module, name)

    def after_action(*arguments, **options):
        monkeypatch.setattr(module, name, real)
        action()
        return real(*arguments, **options)

    monkeypatch.setattr(module, name, after_action)


@pytest.mark.parametrize(
    ("moment", "save"),
    [
        ((draft_text, "compose"), append_in_place),
        ((draft_text, "compose"), save_by_rename),
        ((os, "fsync"), append_in_place),
        ((os, "fsync"), save_by_rename),
        ((files, "replace"), append_in_place),
    ],
)
def test_a_save_during_a_drafts_rewrite_stays_and_new_turns_continue_elsewhere(home, akw, monkeypatch, moment, save):
    session = home.session()
    session.turn("Why does the heron wait?")
    home.found("heron")
    (page,) = home.drafts()
    expected = page.read_text() + NOTE
    session.turn("And the egret?")
    before_the_first_call(monkeypatch, *moment, lambda: save(page))

    (continuation,) = home.found("egret")

    assert page.read_text() == expected
    assert "continues:" in home.read(continuation)


def test_a_save_during_an_edit_stays_and_the_command_says_so(home, akw, monkeypatch):
    page = home.write("2_knowledges/heron.md", "# Heron\n")
    before_the_first_call(monkeypatch, os, "fsync", lambda: append_in_place(page))

    refused = akw("memory", "update", "2_knowledges/heron.md", "--content", "# Egret", code=1)

    assert "changed by another program" in refused.stderr
    assert page.read_text() == "# Heron\n" + NOTE
    assert home.json("memory", "history") == []
