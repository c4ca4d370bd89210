"""Review in the browser, as a curator uses it."""

import re
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect
from review_forms import Forms
from support import AGENT, properties

CARTS = "2_knowledges/carts.md"
COPY = "1_drafts/reviews/conflicts/2_knowledges/carts.conflict-ab12cd.md"


class Curator:
    """Someone at one tab of the inbox. The page's clock moves only when they let time pass."""

    def __init__(self, tab, address):
        self.tab = tab
        self.address = address
        self.site = f"http://{urlsplit(address).netloc}"
        self.bar = tab.locator("#bar")
        self.heading = tab.locator("h1")
        self.wording = tab.get_by_label("Wording to keep")
        self.reason = tab.get_by_label("Reason for rejecting")

    def open(self, path=""):
        self.tab.goto(f"{self.site}/review?{urlencode({'path': path})}&{urlsplit(self.address).query}")

    def press(self, key):
        """Press a key that leads to another screen."""
        with self.tab.expect_navigation():
            self.tab.keyboard.press(key)
            self.pause()

    def pause(self, milliseconds=1000):
        self.tab.clock.run_for(milliseconds)

    def type(self, words):
        """Type at a steady 150 ms a key."""
        for letter in words:
            self.tab.keyboard.press(letter)
            self.pause(150)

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


@pytest.fixture(scope="module")
def window(window):
    window.clock.install(time=0)
    window.clock.pause_at(3600)
    return window


@pytest.fixture
def address(home, akw):
    with home.serving() as address:
        assert address.startswith("http://127.0.0.1:"), "akw ui did not start"
        yield address


@pytest.fixture
def curator(tab, address):
    return Curator(tab, address)


@pytest.fixture
def forms(address):
    return Forms(address)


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
    curator.type("g")
    curator.pause()
    curator.press("a")
    page = curated(home)["drain-the-queue-before-a-deploy-and-say-so"]
    assert "\nDrain the queue before a deploy, and say so\n" in page
    assert "> Always drain the queue" in page
    assert (properties(page)["scope"], properties(page)["when_command"]) == ("global", "fly deploy")

    expect(curator.bar).to_contain_text("takes back: accepted “Drain the queue before a deploy, and say so”")

    curator.press("u")
    expect(curator.wording).to_have_value("Drain the queue before a deploy, and say so")
    tab.get_by_role("radio", name="Another project").press("Space")
    tab.keyboard.type("payments")
    tab.get_by_role("checkbox", name="Personal").check()
    curator.wording.fill("Pause the workers first.")
    curator.press("Control+Enter")
    stated = properties(curated(home)["pause-the-workers-first"])
    assert (stated["project"], stated["personal"], stated["summary"]) == ("payments", True, "Pause the workers first.")

    curator.open(propose(home, "Use pnpm, not npm"))
    tab.keyboard.press("c")
    tab.get_by_label("Commands").fill("npm ci")
    curator.press("Control+Enter")
    assert properties(curated(home)["use-pnpm-not-npm"])["when_command"] == "npm ci"


def test_the_rule_follows_the_wording_and_a_typed_one_is_kept(home, forms):
    def rule():
        (stated,) = map(properties, curated(home).values())
        forms.choose("Undo")
        return stated["when_command"]

    forms.open(propose(home, "Use ruff, not flake8"))
    forms.choose("With the offered rule", wording="Use flake8, not ruff")
    assert "was for the earlier wording" in forms.text
    assert (curated(home), forms.fields["when_command"]) == ({}, "ruff")
    forms.choose("With the offered rule")
    assert rule() == "ruff"
    for button in ("Accept", "As personal"):
        forms.choose(button, when_command="ruff check")
        assert rule() == "ruff check"
    home.write(CARTS, "---\nproject: shop\n---\n# Carts\n\nKeep carts in Redis.\n")
    forms.choose("Find", find="carts")
    forms.choose("Merge into it")
    forms.choose("Merge")
    assert rule() == "ruff check"
    (home.vault / CARTS).unlink()

    forms.open(propose(home, "Use pnpm, not npm", "--when-command", "npm"))
    forms.choose("Accept", wording="Use npm, not pnpm")
    assert "Its rule was written for the earlier wording" in forms.text
    assert (curated(home), forms.fields["when_command"].split()[0]) == ({}, "pnpm")
    forms.choose("Accept", when_command="")
    assert (curated(home), "cannot be left empty" in forms.text) == ({}, True)


def test_a_slip_in_a_projects_name_is_asked_about_first_and_a_skill_can_be_reworded(home, forms):
    forms.open(propose(home, "Use tabs"))
    for answer, project in (("Yes, in shop", "shop"), ("No, in shpo", "shpo")):
        forms.choose("As personal", project="shpo")
        assert (curated(home), "Did you mean shop?" in forms.text) == ({}, True)
        forms.choose(answer)
        stated = properties(curated(home)["use-tabs"])
        assert (stated["project"], stated["personal"], "Did you mean" in forms.text) == (project, True, False)
        forms.choose("Undo")

    skill = "---\nname: ship\ndescription: Ships.\npersonal: true\n---\nRun the script.\n"
    home.write("1_drafts/3_skills/ship/SKILL.md", skill)
    forms.open("1_drafts/3_skills/ship/SKILL.md")
    assert "Run the script." in forms.text
    forms.choose("Accept", wording="Ships: use it for a release.", personal=None)
    (shipped,) = home.vault.glob("3_intelligences/**/ship/SKILL.md")
    assert properties(shipped.read_text()) == {"name": "ship", "description": "Ships: use it for a release."}


def test_typing_decides_nothing_and_is_never_lost(home, akw, window):
    for number in range(4):
        home.write(f"1_drafts/2_knowledges/port-{number}.md", f"# Service {number} has a port\n")
    with window.new_page() as tab:  # Not the fixture, for which a request to a stopped server is a fault.
        with home.serving() as address:
            curator = Curator(tab, address)
            curator.open()
            for prose in ("a bad one", "not at all", "good"):
                curator.type(prose)
                expect(tab.locator("#ignored")).to_be_visible()
                curator.pause()
            expect(tab.get_by_role("radio", name="Every project")).not_to_be_checked()
            assert curated(home) == {}

            # The answer to a decision is held back while the typing begins.
            held = []
            tab.route("**/review", lambda route: held.append(route), times=1)
            with tab.expect_request("**/review"):
                tab.keyboard.press("a")
                curator.pause(300)
            curator.type("rno")
            with tab.expect_navigation():
                held[0].continue_()
            curator.type([*"t a fact", "Enter"])
            expect(curator.reason).to_have_value("not a fact")
            assert (len(curated(home)), len(waiting(home))) == (1, 3)

            tab.keyboard.press("Escape")
            curator.wording.fill("My own words")
            tab.keyboard.press("Escape")
            path = tab.locator("#review").get_attribute("data-path")
            for there, back in (("j", "k"), ("u", "j")):
                curator.press(there)
                curator.press(back)
                expect(curator.wording).to_have_value("My own words")
            tab.reload()
            expect(curator.wording).to_have_value("My own words")
            expect(curator.reason).to_have_value("not a fact")
            akw("promote", path)
            curator.press("a")
            expect(tab.locator("#set-aside")).to_contain_text(re.compile("no longer waiting.*My own words.*not a fact"))
        curator.wording.fill("Last words")
        tab.keyboard.press("Control+Enter")
        expect(tab.locator("#offline")).to_contain_text("akw ui has stopped")
        expect(curator.wording).to_have_value("Last words")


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


def test_no_decision_is_made_on_what_has_changed_since_it_was_shown(home, akw, forms):
    def refused(button, changed, **typed):
        append(home, changed, "\nAdded meanwhile.\n")
        before = {file: file.read_bytes() for file in home.vault.rglob("*.md")}
        forms.choose(button, **typed)
        assert f"{changed} changed while it was on show" in forms.text
        assert {file: file.read_bytes() for file in home.vault.rglob("*.md")} == before

    home.write(CARTS, "---\nproject: shop\n---\n# Carts\n\nKeep carts in Redis.\n")
    path = propose(home, "Carts expire after a day")
    forms.open(path)
    refused("Reject", path, wording="Carts expire after a week", reason="too soon")
    assert (forms.fields["reason"], "Added meanwhile." in forms.text) == ("too soon", True)
    refused("Accept", path)
    for way, button in (("Merge into it", "Merge"), ("Replace it", "Replace")):
        forms.choose(way)
        refused(button, CARTS)
        assert "Added meanwhile." in forms.text.partition("Preview:")[2]
        forms.choose("Back")
    assert forms.fields["wording"] == "Carts expire after a week"

    path = propose(home, "Keep carts in Postgres", "--supersedes", CARTS)
    forms.open(path)
    refused("Accept", CARTS)
    home.write(path, home.read(path).replace("Postgres\n", "SQLite\n"))
    forms.choose("Accept")
    assert forms.fields["wording"] == "Keep carts in SQLite"  # What was not typed follows the page.

    home.write(COPY, "# Carts\n\nKeep carts in a cookie.\n")
    forms.open(COPY)
    refused("Keep the other version", CARTS)
    refused("Keep the page as it is", CARTS)

    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    akw("ledger", "add", "decision", "Jobs are JSON", env=AGENT)
    (home.project / "cart.py").write_text("old")
    stale = home.json("promote", propose(home, "Totals are in cents", "--file", "cart.py"))["path"]
    (home.project / "cart.py").write_text("new")
    by_kind = {item["kind"]: item["path"] for item in home.json("review")}
    for path, button in ((by_kind["spec"], "Approve"), (by_kind["ledger_item"], "Lock"), (stale, "Still true")):
        forms.open(path)
        refused(button, path)
        refused("Reject", path)
    assert re.search(r"files that changed\s+cart.py\s+The page\s+# Totals.*Added meanwhile", forms.text, re.S)
    assert re.search(r"5 waiting, and 1 stale page\s+6 of 6", forms.text)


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
    curator.pause()
    curator.choose("Merge into it")
    assert "+Use tabs in Makefiles" in curator.lines("added", "#preview")
    tab.keyboard.type("rnot a fit")
    tab.keyboard.press("Escape")
    assert curated(home) == before
    curator.press("a")
    assert "\nUse tabs in Makefiles\n" in home.read(zoo)
    expect(curator.bar).to_contain_text(f"merged “Use tabs in Makefiles” into {zoo}")

    curator.press("u")
    tab.keyboard.type("mmisc/zo")
    curator.pause()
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
    curator.press("Enter")
    expect(curator.heading).to_have_text("Service 137 has a port")

    accept = tab.get_by_role("button", name="Accept")
    with tab.expect_request(lambda request: request.method == "POST") as sent:
        accept.dblclick()
    expect(curator.bar).to_contain_text("Promoted")
    assert list(curated(home)) == ["port-137"]
    again = tab.request.post(sent.value.url, data=sent.value.post_data, headers={"Origin": curator.site})
    assert (again.status, "Promoted" in again.text()) == (200, True)

    # A slow second click finds the next item there. The guard is held at its start, so that no clock decides this.
    tab.evaluate("new MutationObserver(() => document.getAnimations()[0]?.pause()).observe(main, { childList: true })")
    curator.press("a")
    box = accept.bounding_box()
    tab.mouse.click(box["x"] + 5, box["y"] + 5)
    with tab.expect_request(lambda request: request.method == "POST") as sent:
        curator.press("u")
    tab.request.post(sent.value.url, data=sent.value.post_data, headers={"Origin": curator.site})
    assert list(curated(home)) == ["port-137"]


def test_a_conflict_names_each_side_and_who_deleted_a_page(home, curator, forms):
    tab = curator.tab
    home.write(CARTS, "---\nproject: shop\n---\nKeep carts in Redis.\n")
    sides = "conflict_copy_by: ops on laptop\nconflict_page_by: dev on desktop\n"
    home.write(COPY, f"---\n{sides}project: shop\n---\nKeep carts in a cookie.\n")
    curator.open()
    expect(tab.locator(".sides .removed")).to_contain_text(re.compile("In the page now.*dev on desktop"))
    expect(tab.locator(".sides .added")).to_contain_text("ops on laptop")
    append(home, CARTS, "Added meanwhile.\n")
    curator.press("a")
    expect(curator.bar).to_contain_text(f"{CARTS} changed while it was on show")

    forms.open(COPY)
    for side, kept in (("dev on desktop", "Added meanwhile"), ("ops on laptop", "a cookie")):
        forms.choose(f"Keep the version by {side}")
        assert (waiting(home), kept in home.read(CARTS)) == (set(), True)
        forms.choose("Undo")

    (home.vault / CARTS).unlink()
    forms.open(COPY)
    assert "deleted by dev on desktop" in forms.text
    assert not re.search(f'href="/page/{CARTS}|Keep the', forms.page)
    for button, is_there in (("Leave it deleted", False), ("Bring back the version by ops on laptop", True)):
        forms.choose(button)
        assert ((home.vault / CARTS).exists(), "ept the page" in forms.text) == (is_there, False)
        forms.choose("Undo")
