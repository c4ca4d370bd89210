import http.client
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support import AGENT

HOSTILE = """---
title: "<img src=x onerror=alert(1)>"
---
<script>alert(1)</script> [a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) ![c](http://example.invalid/x.png)
[[crash|<b onmouseover=alert(1)>]] ![d](//example.invalid/y.png)

> [!x"onclick="alert(1)] y
"""


@pytest.fixture
def address(home, akw):
    home.write("2_knowledges/crash.md", "# Workers crash\n\nThe pool opens early. See [[hostile]].")
    home.write("2_knowledges/hostile.md", HOSTILE)
    with home.serving() as printed:
        yield printed


@pytest.fixture
def page(address, tab):
    tab.goto(address)
    return tab


def status(address, path, method="GET", body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    connection.request(method, path, body, headers)
    return connection.getresponse()


def test_only_the_holder_of_the_address_gets_in(address):
    first = status(address, f"/?{urlsplit(address).query}")
    cookie, own = first.headers["set-cookie"].partition(";")[0], f"http://{urlsplit(address).netloc}"

    assert "SameSite=strict" in first.headers["set-cookie"]
    assert "default-src 'none'" in first.headers["content-security-policy"]
    assert {status(address, path).status for path in ("/", "/?token=no", "/static/site.css", "/version")} == {401}
    assert status(address, "/", Cookie=cookie, Host="evil.invalid").status == 403
    assert status(address, "/", Cookie=cookie, Origin="http://127.0.0.1:1").status == 403
    assert status(address, "/review", "POST", Cookie=cookie).status == 403
    assert status(address, "/review", "POST", "action=accept&path=x", Cookie=cookie, Origin=own).status == 404
    for path in (
        "/page/../db/journal.db",
        "/page/%2e%2e/config.json",
        "/page//etc/passwd",
        "/file/2_knowledges/crash.md",
    ):
        assert status(address, path, Cookie=cookie).status == 403
    assert {status(address, path, Cookie=cookie).status for path in ("/", "/search", "/review", "/work")} == {200}


def test_started_by_an_agent_it_decides_nothing(home, akw):
    path = home.json("propose", "Use tabs")["path"]
    with home.serving(env=AGENT) as address:
        asked = f"/review?{urlsplit(address).query}", "POST", f"action=reject&path={path}"
        assert status(address, *asked, Origin=f"http://{urlsplit(address).netloc}").status == 403


def test_after_a_refused_undo_the_next_one_tries_the_same_decision(home, address):
    def post(form):
        status(address, f"/review?{urlsplit(address).query}", "POST", form, Origin=f"http://{urlsplit(address).netloc}")

    first, second = (home.json("propose", claim)["path"] for claim in ("Use tabs", "Drain the queue"))
    for path in (first, second):
        post(f"action=reject&path={path}")
    (page,) = home.vault.rglob(second.rpartition("/")[2])
    rejected = page.read_bytes()
    page.write_bytes(rejected + b"Edited by hand.\n")
    post("action=undo")
    assert home.json("review") == []

    page.write_bytes(rejected)
    post("action=undo")
    assert [item["path"] for item in home.json("review")] == [second]


def test_search_as_you_type_and_follow_a_link(page):
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").press_sequentially("pool ope")
    expect(page.locator("#results mark").first).to_have_text("pool")
    page.get_by_role("link", name="Workers crash").click()
    page.locator("article").get_by_role("link", name="hostile").click()

    expect(page.locator("h1")).to_have_text("<img src=x onerror=alert(1)>")
    assert page.locator("article :is(script, img, b, [onclick], [href^=java i])").count() == 0
    expect(page.locator("aside")).to_contain_text("crash")


def test_evidence_lands_on_its_turn_and_a_key_accepts(home, page):
    session = home.session()
    session.turn("Hello there")
    session.turn("Always drain the queue")
    home.akw("propose", "Drain the queue", "--quote", "drain the queue")
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("link", name="You, in turn 2").click()
    expect(page.locator(":target")).to_contain_text("Turn 2")
    page.go_back()

    page.keyboard.press("a")
    expect(page.locator(".notice")).to_contain_text("Promoted")
    assert home.json("review") == []
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("h1")).to_have_text("Drain the queue")


def test_a_task_moves_after_a_claim_on_the_command_line(home, akw, page):
    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    task = home.json("task", "create", "--title", "Add the client")
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("button", name="Approve").click()
    page.get_by_role("link", name="Work", exact=True).click()
    page.get_by_role("link", name="Queue").click()
    expect(page.locator("[data-status=pending]")).to_contain_text("Add the client")

    akw("task", "claim", task["id"])
    expect(page.locator("[data-status=in_progress]")).to_contain_text("Add the client")


def test_a_proposal_can_replace_the_page_that_it_contradicts(home, page):
    old = home.json("promote", home.json("propose", "Keep carts in Redis")["path"])["path"]
    home.akw("propose", "Never keep carts in Redis")
    page.get_by_role("link", name="Review", exact=True).click()
    page.get_by_role("button", name="Replace it").click()
    page.get_by_role("button", name="Replace A").click()

    expect(page.get_by_role("status")).to_contain_text(f"in place of {old}")
    assert "superseded_by" in home.read(old)
