"""Search, Home, Work and the projects, in a browser."""

import json
import shutil
from datetime import UTC, datetime, timedelta, timezone
from urllib.parse import urljoin, urlsplit

import pytest
from failures import ERROR, FIX, Agent
from playwright.sync_api import expect
from rule_calls import Caller, write_rule
from runbook_support import write_runbook
from support import AGENT
from work_support import add_item


@pytest.fixture
def rough_tab(window):
    """A tab in which requests may fail, which the browser logs as errors. A script's own error fails the test."""
    faults = []
    with window.new_page() as opened:
        opened.on("pageerror", lambda error: faults.append(error))
        yield opened
    assert faults == []


def write_session(home, name, at, session_id=None, project="shop"):
    head = f"session_id: {session_id or name}\nproject: {project}\nagent: claude\ndate: {at[:10]}\n"
    times = f"segment_start_at: '{at}'\nsegment_end_at: '{at}'\n"
    home.write(f"1_drafts/sessions/{project}/{name}.md", f"---\n{head}{times}---\n# Session {name}\n\nThe queue.")


def journal_rows(home):
    tables = home.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name: home.sql(f"SELECT * FROM {name}") for (name,) in tables}


def link(tab, name, within="body"):
    return tab.locator(within).get_by_role("link", name=name, exact=True)


def titles(tab, within="#results"):
    return tab.locator(f"{within} .item strong").all_inner_texts()


def test_search_counts_and_reaches_every_hit_and_back_keeps_the_place(home, akw, tab):
    for day in range(1, 31):
        write_session(home, f"may-{day}", f"2026-05-{day:02}T12:00:00Z")
    write_session(home, "other", "2026-05-11T12:00:00Z", project="blog")
    for number in range(75):
        home.write(f"2_knowledges/{number}.md", f"# Note {number}\n\n" + "The pool opens early. " * (number % 7 + 1))
    (home.root / "docs").mkdir()
    (home.root / "docs/deploy.md").write_text("# Deploy\n\nOn Fridays.")
    akw("source", "add", home.root / "docs")
    count = tab.locator(".count")
    with home.serving() as address:
        tab.goto(address)
        link(tab, "Search").click()
        tab.get_by_label("Kind").select_option(label="Source: docs")
        expect(tab.locator("#results .item")).to_contain_text("from the source docs")
        tab.get_by_label("Kind").select_option(label="Sessions")
        expect(count).to_have_text("1–30 of 31 results")
        tab.get_by_label("Project").select_option("shop")
        expect(count).to_have_text("30 results")
        assert len(set(titles(tab))) == 30
        tab.get_by_label("From").fill("2026-05-10")
        tab.get_by_label("Until").fill("2026-05-12")
        expect(count).to_have_text("3 results")
        tab.locator("#results .item > a").first.click()
        tab.go_back()
        assert titles(tab) == ["Session may-12", "Session may-11", "Session may-10"]
        kept = [tab.get_by_label(name).input_value() for name in ("Kind", "Project", "From", "Until")]
        assert kept == ["session_draft", "shop", "2026-05-10", "2026-05-12"]

        link(tab, "Search").click()
        tab.get_by_role("searchbox").fill("pool")
        expect(count).to_have_text("1–30 of 75 results")
        seen = titles(tab)
        link(tab, "3").click()
        expect(count).to_have_text("61–75 of 75 results")
        seen += titles(tab)
        link(tab, "Previous").click()
        expect(count).to_have_text("31–60 of 75 results")
        shown = titles(tab)
        assert sorted(seen + shown) == sorted(f"Note {number}" for number in range(75))

        hit = tab.locator("#results .item > a").nth(20)
        hit.scroll_into_view_if_needed()
        scrolled = tab.evaluate("scrollY")
        hit.click()
        expect(tab.locator("h1")).to_have_text(shown[20])
        tab.go_back()
        expect(hit).to_be_focused()
        assert (titles(tab), tab.get_by_role("searchbox").input_value()) == (shown, "pool")
        assert tab.evaluate("scrollY") == scrolled > 0
        tab.keyboard.press("ArrowDown")
        expect(tab.locator("#results .item > a").nth(21)).to_be_focused()
        tab.get_by_role("searchbox").fill('"early the pool"')  # Only reading tells which notes have it twice.
        expect(count).to_have_text("1–30 of 64 results")


def test_search_says_when_it_cannot_answer_and_shows_no_old_hits(home, akw, rough_tab):
    tab = rough_tab
    home.write("2_knowledges/pool.md", "# The pool")
    home.write("2_knowledges/queue.md", "# The queue")
    results = tab.locator("#results")
    with home.serving() as address:
        tab.goto(urljoin(address, f"/search?q=pool&since=soon&{urlsplit(address).query}"))
        expect(results).to_contain_text("'soon' is not a date")
        tab.get_by_label("From").fill("2020-01-02")
        expect(results).to_contain_text("The pool")
        tab.get_by_label("Until").fill("2020-01-01")
        expect(results).to_have_text(
            "The last day, 2020-01-01, is before the first, 2020-01-02. Change one of the dates."
        )
        tab.get_by_role("button", name="Any time").click()
        expect(results).to_contain_text("The pool")

    expect(tab.locator("#offline")).to_contain_text("has stopped")
    tab.get_by_role("searchbox").fill("queue")
    expect(results).to_contain_text("has stopped")
    assert titles(tab) == []

    with home.start("ui", "--no-open", "--port", urlsplit(address).port) as again:
        try:
            new_address = again.stdout.readline().decode().strip()
            tab.get_by_role("searchbox").fill("queues")
            expect(results).to_contain_text("Open the new address", timeout=30_000)
            tab.request.get(new_address)  # As opening it in another tab does, this renews the cookie.
            expect(results).to_contain_text("The queue")
        finally:
            again.terminate()


def test_a_board_names_bad_files_and_stays_live_and_tasks_link_to_each_other(home, akw, rough_tab):
    tab = rough_tab
    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    akw("plan", "approve")
    first = home.json("task", "create", "--title", "Add the client")
    second = home.json("task", "create", "--title", "Move the jobs", "--depends-on", first["id"])
    add_item(home, "decision", "Keep one queue")
    akw("plan", "create", "--title", "Cleanup")
    later = home.json("task", "create", "--plan", "cleanup", "--title", "Drop the table")["path"]
    home.write(later, home.read(later).replace("position", f"depends_on: {second['id']}\nposition"))
    bad_files = {
        "tasks/Untitled.md": "---\nstatus: blocked\n---\nCall Tuesday.",
        "tasks/scan.md": b"\0\1\2" * 99,
        "ledger/idea.md": "An idea.",
        "ledger/log/old.md": "",
        "ledger.md": "Overwritten.",
    }
    for name, content in bad_files.items():
        home.write(f"work/shop/queue/{name}", content)
    with home.serving() as address:
        tab.goto(address)
        assert "Untitled" not in titles(tab, "main")
        link(tab, "Work").click()
        expect(tab.locator("main")).to_contain_text("0 of 2 done")
        link(tab, "Queue").click()
        for name in bad_files:
            expect(tab.locator("#faults")).to_contain_text(name)
        expect(tab.locator("[data-status=pending] .is-ready")).to_have_count(1)
        expect(tab.locator("main")).to_contain_text("Keep one queue")
        home.write(first["path"], home.read(first["path"]).replace("status: pending", "status: in_progress"))
        expect(tab.locator("[data-status=in_progress]")).to_contain_text("Add the client")

        plan = home.read("work/shop/queue/plan.md")
        home.write("work/shop/queue/plan.md", "Overwritten.")
        expect(tab.locator("h1")).to_contain_text("plan.md")
        tab.reload()
        home.write("work/shop/queue/plan.md", plan)
        expect(tab).to_have_title("Queue · akw")

        tab.get_by_role("link", name="Move the jobs").click()
        link(tab, "Drop the table", ".task-links").click()
        expect(link(tab, "Cleanup", ".task-links")).to_be_visible()
        link(tab, "Move the jobs", ".task-links").click()
        link(tab, "Add the client", ".task-links").click()
        link(tab, "Queue", ".task-links").click()
        expect(tab.locator(".board")).to_be_visible()


def test_every_run_has_a_page_that_says_why_it_failed(home, akw, tab):
    steps = """
  - {id: build, type: inline, description: Build it, prompt: Build., depends_on: []}
  - {id: ship, type: inline, description: Ship it, prompt: Ship., depends_on: [build]}
"""
    run_id = home.json("runbook", "start", write_runbook(home, steps))["run"]
    akw("runbook", "done", "build")
    akw("runbook", "fail", "ship", "--note", "The <b>registry</b> is down")
    state = json.loads((home.data / "runs" / run_id / "state.json").read_text())
    for number in range(55):  # These have no copy of their runbook.
        older = {"id": f"old{number}", "runbook": f"old {number}", "updated_at": f"2020-01-01T12:{number:02}:00Z"}
        (home.data / "runs" / older["id"]).mkdir()
        (home.data / "runs" / older["id"] / "state.json").write_text(json.dumps(state | older))
    with home.serving(env={"TZ": "EAST-3"}) as address:
        tab.goto(address)
        link(tab, "Work").click()
        tab.get_by_role("link", name="demo").click()
        expect(tab.locator(".failure")).to_have_text("ship failed. The <b>registry</b> is down")
        expect(tab.locator(".steps li")).to_contain_text(["build done Build it", "ship failed Ship it"])
        expect(link(tab, "shop")).to_have_attribute("href", "/project?name=shop")
        link(tab, "All runs").click()
        link(tab, "Next").click()
        tab.get_by_role("link", name="old 0").click()
        expect(tab.locator(".steps li")).to_have_count(2)
        expect(tab.locator("aside")).to_contain_text("2020-01-01 15:00")


def test_home_counts_a_resumed_session_once_on_the_local_day(home, akw, tab):
    zone = timezone(timedelta(hours=-8))
    evening = (datetime.now(zone) - timedelta(days=5)).replace(hour=22, minute=30)  # In UTC, the next day.
    for name, session_id, later in [("first", "a", 0), ("resumed", "a", 2), ("second", "b", 0)]:
        write_session(home, name, f"{(evening + timedelta(later)).astimezone(UTC):%FT%TZ}", session_id)
    with home.serving(env={"TZ": "WEST+8"}) as address:
        tab.goto(address)

        assert tab.locator(".chart title").all_text_contents() == [f"{evening:%F}: claude, 2"]
        assert tab.locator(".chart .scale").all_text_contents() == ["0", "1", "2"]
        assert titles(tab, "#sessions") == ["Session resumed", "Session second"]
        expect(tab.locator("#sessions")).to_contain_text(f"{evening:%F} 22:30")


def test_a_project_has_a_page_with_the_briefing_that_its_next_agent_gets(home, akw, tab):
    write_rule(home)
    Agent(home).mends().end()
    Agent(home).mends()  # It is still running.
    Caller(home).before()
    akw("plan", "create", "--title", "Queue", "--spec", "Redis.", env=AGENT)
    akw("export")
    (home.project / "CLAUDE.md").write_text("@AGENTS.md")
    gone = home.root / "gone"
    gone.mkdir()
    home.converse("Tune the importer", folder=gone, session_id="elsewhere")
    shutil.rmtree(gone)
    odd_names = ["..", "a/b & <c>?#"]
    home.write("2_knowledges/odd.md", f"---\nproject: {json.dumps(odd_names)}\n---\n# Odd advice\n\nWater it daily.")
    briefing = tab.locator("#briefing pre")
    with home.serving() as address:
        tab.goto(address)
        noted = journal_rows(home)
        link(tab, "shop", "#sessions").first.click()
        assert titles(tab, "#guidance") == titles(tab, "#rules") == ["Use pnpm"]
        expect(tab.locator("#rules")).to_contain_text("fired 1 time")
        expect(tab.locator("#errors .item")).to_contain_text(ERROR)
        expect(tab.locator("#errors .item")).to_contain_text(FIX)
        assert (titles(tab, "#plans"), len(titles(tab, "#sessions"))) == (["Queue"], 2)
        expect(briefing).to_contain_text("<akw-briefing>")
        previewed = briefing.text_content()
        assert journal_rows(home) == noted
        assert previewed == home.session("next").start()
        assert "not repeated here" in previewed

        for name, words in [("gone", "Tune the importer"), *((name, "Water it daily.") for name in odd_names)]:
            link(tab, "Projects").click()
            tab.locator(".item").filter(has=tab.get_by_text(name, exact=True)).click()
            expect(tab.locator("h1")).to_have_text(name)
            expect(briefing).to_contain_text(words)
            expect(briefing).not_to_contain_text("Plan queue")


def test_a_sessions_hit_and_page_give_the_command_that_resumes_it(home, akw, tab):
    home.converse("a heron", session_id="<b>1</b>")
    command = f"cd {home.project} && claude --resume '<b>1</b>'"
    with home.serving() as address:
        tab.goto(urljoin(address, f"/search?q=heron&{urlsplit(address).query}"))
        expect(tab.get_by_text(command)).to_be_hidden()
        tab.get_by_text("resume", exact=True).click()
        expect(tab.get_by_text(command)).to_be_visible()
        tab.locator(".item > a").click()
        expect(tab.locator("aside .resume")).to_have_text(command)
