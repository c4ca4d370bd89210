import os
import re
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import click
import pytest
from proposals import promoted, propose
from support import AGENT

from akw.base.locations import Locations
from akw.cli import review_screen
from akw.review import inbox, inbox_stale
from akw.workspace import Workspace

pytestmark = pytest.mark.usefixtures("akw")


@pytest.fixture
def stale(home, akw):
    for name in ("deploy.sh", "gone.sh"):
        (home.project / name).write_text("one")
    path = promoted(home, "Deploys drain the queue", "--file", "deploy.sh", "--file", "gone.sh")
    (home.project / "deploy.sh").write_text("two")
    (home.project / "gone.sh").unlink()
    assert is_stale(home)
    return path


def is_stale(home):
    return "stale:" in home.akw("context").stdout


def press(home, monkeypatch, keys):
    monkeypatch.setattr(click, "getchar", iter(keys).__next__)
    monkeypatch.setattr(click, "confirm", lambda *_, **__: True)
    with Workspace(Locations.find(), folder=str(home.project)) as space:
        review_screen.run(space, [*inbox.items(space), *inbox_stale.items(space)])


def test_only_a_person_says_that_a_page_is_still_true_and_the_next_change_is_noticed(home, stale):
    assert stale in home.akw("review").stdout
    home.akw("review", "--still-true", stale, "--as-curator", env=AGENT, code=1)

    home.akw("review", "--still-true", stale)

    assert (is_stale(home), home.json("review")) == (False, [])
    (home.project / "deploy.sh").write_text("three")
    assert is_stale(home)


def test_the_keys_on_a_terminal(home, stale, monkeypatch):
    old = promoted(home, "Install with npm", "--global")
    propose(home, "Install with pnpm", "--supersedes", old)

    press(home, monkeypatch, "atq")

    assert (is_stale(home), home.json("review")) == (False, [])
    assert "with pnpm" in home.akw("context", env={"AKW_PROJECT": "blog"}).stdout


def test_the_buttons_on_the_web_page(home, stale):
    old = promoted(home, "Install with npm", "--global")
    propose(home, "Install with pnpm", "--supersedes", old)
    browser = build_opener(HTTPCookieProcessor, ProxyHandler({}))
    with home.serving() as address:
        own = f"http://{urlsplit(address).netloc}"
        browser.open(address).close()
        page = browser.open(f"{own}/review").read().decode()
        for label in ("Accept", "Replace it everywhere", "Still true"):
            form = next(each for each in page.split("<form")[1:] if f">{label}" in each)
            sent = dict(re.findall(r'type="hidden" name="(\w+)" value="(.*?)"', form)) | {"action": "accept"}
            page = browser.open(Request(f"{own}/review", urlencode(sent).encode(), {"Origin": own})).read().decode()

    assert (is_stale(home), home.json("review")) == (False, [])


def test_a_tick_in_obsidian_covers_only_the_changes_before_it(home, stale):
    def tick():
        home.write(stale, home.read(stale).replace("kind:", "still_true: true\nkind:"))

    tick()
    os.utime(home.vault / stale, (1, 1))
    assert "changed again" in home.akw("review", "--apply", code=1).stdout
    assert is_stale(home)

    tick()
    assert [each["action"] for each in home.json("review", "--apply")] == ["confirmed"]
    assert (is_stale(home), "still_true" in home.read(stale)) == (False, False)


def test_the_briefing_counts_what_review_lists(home, stale):
    home.converse("Something that was only said")
    propose(home)
    home.write("1_drafts/2_notes/note.md", "A note.")
    home.write("1_drafts/2_knowledges/binary.md", "\0\1\2")
    home.write("1_drafts/3_skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship it\n---\n")
    home.write("1_drafts/3_skills/ship/notes.md", "A part of it.")
    home.akw("plan", "create", "--title", "Queue", env=AGENT)
    home.akw("ledger", "add", "decision", "Use one queue", env=AGENT)

    briefing = home.json("context")

    counts = re.findall(r"\d+", re.search("Pending curation: (.*)", briefing["text"])[1])
    assert sum(map(int, counts)) == briefing["pending"]["total"] == len(home.json("review")) > 2
