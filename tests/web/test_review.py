"""Review in the browser, as a curator uses it."""

import contextlib
import re
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from support import AGENT, properties

CARTS = "2_knowledges/carts.md"
COPY = "1_drafts/reviews/conflicts/2_knowledges/carts.conflict-ab12cd.md"


class Curator:
    """Someone at one tab of the inbox."""

    def __init__(self, tab, address):
        self.tab = tab
        self.address = address
        self.site = f"http://{urlsplit(address).netloc}"
        self.bar = tab.get_by_role("status")
        self.heading = tab.locator("h1")
        self.wording = tab.get_by_label("Wording to keep")
        self.reason = tab.get_by_label("Reason for rejecting")

    def open(self, path=""):
        self.tab.goto(f"{self.site}/review?{urlencode({'path': path})}&{urlsplit(self.address).query}")

    def press(self, key):
        """Press a key that leads to another screen."""
        with self.tab.expect_navigation():
            self.tab.keyboard.press(key)

    def choose(self, name):
        """Press a button by the keyboard, which a new screen takes at once."""
        self.tab.get_by_role("button", name=name).focus()
        self.press("Enter")

    def reject(self, reason=""):
        self.tab.keyboard.type(f"r{reason}")
        self.press("Enter")

    def lines(self, kind, within="body"):
        found = self.tab.locator(f"{within} .diff > .{kind}").filter(visible=True)
        return [line.rstrip("\n") for line in found.all_text_contents()]


@pytest.fixture
def curator(home, akw, tab):
    with home.serving() as address:
        assert address.startswith("http://127.0.0.1:"), "akw ui did not start"
        yield Curator(tab, address)


def propose(home, claim, *options):
    return home.json("propose", claim, *options)["path"]


def waiting(home):
    return {item["path"] for item in home.json("review")}


def curated(home):
    return {file.stem: file.read_text() for file in (home.vault / "2_knowledges").rglob("*.md")}


def append(home, path, text):
    home.write(path, home.read(path) + text)


def test_a_proposal_shows_its_claim_first_and_takes_a_wording_and_a_reach(home, curator):
    tab = curator.tab
    home.converse("Always drain the queue before a deploy")
    path = propose(
        home, "Drain the queue before a deploy", "--quote", "drain the queue", "--when-command", "fly deploy"
    )
    curator.open(path)
    shown = tab.locator(".item").inner_text()
    assert shown.index("Drain the queue") < shown.index("Always drain") < shown.index("fly deploy")
    assert "claim_hash" not in shown
    tab.get_by_text("with its properties").click()
    assert any("claim_hash" in line for line in curator.lines("added"))

    tab.keyboard.type("e, and say so")
    tab.keyboard.press("Escape")
    tab.keyboard.press("g")
    curator.press("a")
    page = curated(home)["drain-the-queue-before-a-deploy-and-say-so"]
    assert "\nDrain the queue before a deploy, and say so\n" in page
    assert "> Always drain the queue" in page
    assert (properties(page)["scope"], properties(page)["when_command"]) == ("global", "fly deploy")

    curator.press("u")
    expect(curator.wording).to_have_value("Drain the queue before a deploy, and say so")
    tab.get_by_role("radio", name="Another project").press("Space")
    tab.keyboard.type("payments")
    tab.get_by_role("checkbox", name="Personal").check()
    curator.wording.fill("Pause the workers first.")
    curator.press("Control+Enter")
    stated = properties(curated(home)["pause-the-workers-first"])
    assert (stated["project"], stated["personal"], stated["summary"]) == ("payments", True, "Pause the workers first.")

    skill = "---\nname: ship\ndescription: Ships.\npersonal: true\n---\nRun the script.\n"
    home.write("1_drafts/3_skills/ship/SKILL.md", skill)
    curator.open("1_drafts/3_skills/ship/SKILL.md")
    expect(tab.locator(".more")).to_have_text("Run the script.")
    tab.get_by_label("Description to keep").fill("Ships: use it for a release.")
    tab.get_by_role("checkbox", name="Personal").uncheck()
    curator.press("a")
    (shipped,) = home.vault.glob("3_intelligences/**/ship/SKILL.md")
    assert properties(shipped.read_text()) == {"name": "ship", "description": "Ships: use it for a release."}

    curator.open(propose(home, "Use pnpm, not npm"))
    tab.keyboard.press("c")
    tab.get_by_label("Commands").fill("npm ci")
    curator.choose("Show its past matches")
    expect(tab.locator(".item code").first).to_have_text("npm ci")
    curator.press("w")
    assert properties(curated(home)["use-pnpm-not-npm"])["when_command"] == "npm ci"


def test_a_reason_is_only_letters_and_undo_belongs_to_its_tab(home, curator):
    tab = curator.tab
    claims = ["Use tabs", "Drain the queue", "Pin the image", "Log in UTC"]
    tabs, drain, pin, log = (propose(home, claim) for claim in claims)
    curator.open(drain)
    tab.keyboard.type("ra sad / ugly way")
    expect(curator.reason).to_have_value("a sad / ugly way")
    tab.keyboard.press("Escape")
    expect(curator.reason).to_be_hidden()
    assert len(waiting(home)) == 4
    curator.reject(" out")
    (rejected,) = home.vault.glob("1_drafts/_archived/rejected/*.md")
    assert properties(rejected.read_text())["reason"] == "a sad / ugly way out"

    last = tab.locator(".queue li a").last
    title = last.locator("strong").inner_text()
    lower = {"Use tabs": tabs, "Pin the image": pin, "Log in UTC": log}[title]
    curator.open(lower)  # This address names no tab.
    expect(curator.bar).to_contain_text("Undo takes back: rejected “Drain the queue”")
    curator.press("a")
    curator.press("u")
    expect(curator.heading).to_have_text(title)
    curator.reject()
    assert waiting(home) == {tabs, pin, log} - {lower}

    with tab.context.new_page() as opened:
        other = Curator(opened, curator.address)
        opened.goto(tab.url)
        expect(opened.get_by_role("button", name="Undo")).to_have_count(0)
        other.press("a")
    (edited,) = home.vault.rglob(lower.rpartition("/")[2])
    as_rejected = edited.read_text()
    edited.write_text(as_rejected + "Edited by hand.\n")
    for _ in range(2):
        curator.press("u")
        expect(curator.bar).to_contain_text(re.compile(f"Nothing was undone.*takes back: rejected “{title}”", re.S))
    edited.write_text(as_rejected)
    curator.press("u")
    expect(curator.heading).to_have_text(title)
    expect(curator.bar).to_contain_text("Undo takes back: rejected “Drain the queue”")
    assert lower in waiting(home)
    assert (len(waiting(home)), len(curated(home))) == (2, 1)


def test_no_decision_is_made_on_what_has_changed_since_it_was_shown(home, akw, curator):
    tab = curator.tab

    def refused(decide, changed):
        append(home, changed, "\nAdded meanwhile.\n")
        before = {file: file.read_bytes() for file in home.vault.rglob("*.md")}
        decide()
        expect(curator.bar).to_contain_text(f"{changed} changed while it was on show")
        assert {file: file.read_bytes() for file in home.vault.rglob("*.md")} == before

    home.write(CARTS, "---\nproject: shop\n---\n# Carts\n\nKeep carts in Redis.\n")
    path = propose(home, "Carts expire after a day")
    curator.open(path)
    curator.wording.fill("Carts expire after a week")
    tab.keyboard.press("Escape")
    refused(lambda: curator.reject("too soon"), path)
    expect(curator.reason).to_have_value("too soon")
    expect(tab.locator(".more")).to_contain_text("Added meanwhile.")
    tab.keyboard.press("Escape")
    refused(lambda: curator.press("a"), path)
    for way in ("Merge into it", "Replace it"):
        curator.choose(way)
        refused(lambda: curator.press("a"), CARTS)
        expect(tab.locator("#preview")).to_contain_text("Added meanwhile.")
        curator.press("Escape")
    expect(curator.wording).to_have_value("Carts expire after a week")

    path = propose(home, "Keep carts in Postgres", "--supersedes", CARTS)
    curator.open(path)
    refused(lambda: curator.press("a"), CARTS)
    home.write(path, home.read(path).replace("Postgres\n", "SQLite\n"))
    curator.press("a")
    expect(curator.wording).to_have_value("Keep carts in SQLite")  # What was not typed follows the page.

    home.write(COPY, "# Carts\n\nKeep carts in a cookie.\n")
    curator.open(COPY)
    refused(lambda: curator.choose("Keep the other version"), CARTS)
    refused(lambda: curator.choose("Keep the page as it is"), CARTS)

    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    akw("ledger", "add", "decision", "Jobs are JSON", env=AGENT)
    (home.project / "cart.py").write_text("old")
    stale = home.json("promote", propose(home, "Totals are in cents", "--file", "cart.py"))["path"]
    (home.project / "cart.py").write_text("new")
    by_kind = {item["kind"]: item["path"] for item in home.json("review")}
    for path, key in ((by_kind["spec"], "a"), (by_kind["ledger_item"], "a"), (stale, "t")):
        curator.open(path)
        refused(lambda key=key: curator.press(key), path)
        refused(curator.reject, path)


def test_a_spec_shows_every_line_that_changed_since_it_was_approved(home, akw, curator):
    kept = "".join(f"Step {number}\n" for number in range(20))
    akw("plan", "create", "--title", "Queue", "--spec", "To be written.")
    (spec,) = waiting(home)
    home.write(spec, f"\ufeff{kept}-- never run on production\nEnd\n".replace("\n", "\r\n"))
    curator.open(spec)
    curator.press("a")
    home.write(spec, f"{kept}End\nA first thought\n")
    akw("plan", "update", "--spec", f"{kept}End\n++ retries\n")
    curator.open(spec)
    assert (curator.lines("removed"), curator.lines("added")) == (["--- never run on production"], ["+++ retries"])
    assert "Step 3" not in curator.tab.locator(".item").inner_text()

    akw("plan", "update", "--spec", f"{kept}End\n-- twice\n")
    akw("plan", "update", "--spec", f"{kept}End\n++ once\n")
    latest = home.sql("SELECT id FROM edits WHERE page_path = ? ORDER BY rowid DESC", spec)[0][0]
    curator.tab.goto(f"{curator.site}/edit/{latest}")
    assert "--- twice" in curator.lines("removed")
    assert "+++ once" in curator.lines("added")
    assert "\n--- twice\n+++ once\n" in akw("memory", "diff", latest).stdout


def test_any_curated_page_can_be_found_and_is_previewed_before_it_changes(home, curator):
    tab = curator.tab
    zoo = "2_knowledges/misc/zoo.md"
    home.write(zoo, "---\nscope: global\n---\n# Odds and ends\n\nGiraffes are tall.\n")
    before = curated(home)
    curator.open(propose(home, "Use tabs"))
    curator.wording.fill("Use tabs in Makefiles")
    tab.keyboard.press("Escape")
    tab.keyboard.type("mgiraffe")
    curator.choose("Merge into it")
    assert "+Use tabs in Makefiles" in curator.lines("added", "#preview")
    tab.keyboard.type("rnot a fit")
    tab.keyboard.press("Escape")
    assert curated(home) == before
    curator.press("a")
    assert "\nUse tabs in Makefiles\n" in home.read(zoo)
    expect(curator.bar).to_contain_text(f"merged “Use tabs” into {zoo}")

    curator.press("u")
    tab.keyboard.type("mmisc/zo")
    curator.choose("Replace it")
    assert "-Giraffes are tall." in curator.lines("removed", "#preview")
    expect(tab.locator("#preview")).to_contain_text("the rest would lose it")
    assert curated(home) == before
    curator.choose("Replace it everywhere")
    assert "superseded_by" in home.read(zoo)
    assert properties(curated(home)["use-tabs-in-makefiles"])["scope"] == "global"


def test_a_double_click_decides_once_and_hundreds_of_items_are_in_reach(home, curator):
    tab = curator.tab
    for number in range(200):
        home.write(f"1_drafts/2_knowledges/port-{number}.md", f"# Service {number} has a port\n")
    curator.open()
    expect(tab.locator(".queue li a")).to_have_count(200)
    tab.keyboard.type("fservice 137 ")
    with tab.expect_navigation():
        tab.locator(".queue li a").filter(visible=True).click()
    expect(curator.heading).to_have_text("Service 137 has a port")

    accept = tab.get_by_role("button", name="Accept")
    with tab.expect_request(lambda request: request.method == "POST") as sent:
        accept.dblclick()
    expect(curator.bar).to_contain_text("Promoted")
    assert list(curated(home)) == ["port-137"]
    again = tab.request.post(sent.value.url, data=sent.value.post_data, headers={"Origin": curator.site})
    assert (again.status, "Promoted" in again.text()) == (200, True)

    # A slow second click finds the next item there. The guard is held at its start, so that no clock decides this.
    tab.add_init_script("addEventListener('DOMContentLoaded', () => document.getAnimations()[0]?.pause())")
    tab.wait_for_load_state()
    curator.press("a")
    box = accept.bounding_box()
    tab.mouse.click(box["x"] + 5, box["y"] + 5)
    with tab.expect_request(lambda request: request.method == "POST") as sent:
        curator.press("u")
    tab.request.post(sent.value.url, data=sent.value.post_data, headers={"Origin": curator.site})
    assert list(curated(home)) == ["port-137"]


def test_a_conflict_names_each_side_and_all_works_without_script(home, curator, window):
    home.write(CARTS, "---\nproject: shop\n---\nKeep carts in Redis.\n")
    sides = "conflict_copy_by: ops on laptop\nconflict_page_by: dev on desktop\n"
    home.write(COPY, f"---\n{sides}project: shop\n---\nKeep carts in a cookie.\n")
    path = propose(home, "Use tabs")
    with contextlib.closing(window.browser.new_context(java_script_enabled=False)) as plain:
        tab = plain.new_page()
        curator = Curator(tab, curator.address)
        curator.open()
        expect(tab.locator(".sides .removed")).to_contain_text(re.compile("In the page now.*dev on desktop"))
        expect(tab.locator(".sides .added")).to_contain_text("ops on laptop")
        for side, kept in (("dev on desktop", "Redis"), ("ops on laptop", "a cookie")):
            curator.choose(f"Keep the version by {side}")
            assert (waiting(home), kept in home.read(CARTS)) == ({path}, True)
            curator.choose("Undo")

        curator.open(path)
        curator.wording.fill("Use tabs in Makefiles")
        tab.locator("#find").fill("carts")
        curator.press("Enter")
        curator.choose("Merge into it")
        curator.choose("Merge")
        assert "Use tabs in Makefiles" in home.read(CARTS)
        curator.choose("Undo")
        tab.locator("#rejection summary").press("Enter")
        curator.reason.fill("no")
        curator.press("Enter")
        assert waiting(home) == {COPY}
