"""A claim that the curator rewords, in any place of its page, reaches agents in the new words alone."""

import re

import pytest
from proposals import promoted, propose

from akw.markdown import frontmatter
from akw.markdown.page import parse_page
from akw.vault import claim_text

pytestmark = pytest.mark.usefixtures("akw")

OLD, NEW = "Postgres 15", "MySQL 8"
PLACES = {"summary": "summary: ", "title": "# ", "claim": "(?:Use|Orders) "}
EDITS = ["claim", "title", "summary", "title claim", "title summary", "claim summary", "title claim summary"]
LONG = f"Orders of all the shops that we host in the two regions are kept in {OLD}. Ask before a change."


def reword(home, path, places, old=OLD, new=NEW):
    starts = "|".join(PLACES[place] for place in places.split())
    text = re.sub(rf"(?m)^(?:{starts}).*", lambda line: line[0].replace(old, new), home.read(path))
    home.write(path, text)


def as_released(home, path):
    """Make a page what release 0.3.0 wrote."""
    home.write(path, re.sub(r"(?m)^claim_hash: .*\n", "", home.read(path)))


@pytest.mark.parametrize(
    ("claim", "is_released", "edits"),
    [(f"Use {OLD}", False, ("title", "title claim", EDITS[-1])), (LONG, True, ("claim", "summary"))],
)
def test_a_proposal_is_accepted_in_its_new_words(home, claim, is_released, edits):
    home.converse(f"Mind that we are on {OLD} here.")
    for places in edits:
        path = propose(home, claim, "--quote", f"we are on {OLD} here")["path"]
        if is_released:
            as_released(home, path)
        reword(home, path, places)

        curated = home.json("promote", path)["path"]

        assert "postgres" not in curated, places
        assert f"\n{claim.replace(OLD, NEW)}\n" in home.read(curated), places
        assert OLD not in home.read(curated), places
        (home.vault / curated).unlink()


def test_every_way_of_deciding_takes_the_new_words(home):
    home.write("2_knowledges/stack.md", "---\nproject: shop\n---\n# Stack\n\nWe run on Linux.\n")
    merged = propose(home, f"Use {OLD} for carts")["path"]
    ticked = propose(home, f"Orders go to {OLD}", "--title", f"{OLD} and orders")["path"]
    reword(home, merged, "summary")
    reword(home, ticked, "claim")
    home.write(ticked, home.read(ticked).replace("status: pending", "status: accepted"))
    assert [item["title"] for item in home.json("review") if OLD in item["title"]] == []

    home.akw("promote", merged, "--into", "stack")
    home.akw("review", "--apply")

    briefing = home.akw("context").stdout
    assert f"Use {NEW} for carts" in briefing
    assert f"Orders go to {NEW}" in briefing
    for shown in (briefing, home.akw("search", "orders carts", "--json").stdout, home.akw("recall", NEW).stdout):
        assert "postgres" not in shown.lower()


def test_a_curated_page_is_briefed_in_its_new_words_and_stays_as_it_is(home):
    path = promoted(home, f"Use {OLD}")
    as_released(home, path)
    written = home.read(path)
    for places in EDITS:
        home.write(path, written)
        reword(home, path, places)
        reworded = home.read(path)

        briefing = home.akw("context").stdout

        assert (NEW in briefing, OLD in briefing, home.read(path)) == (True, False, reworded), places
        if places == "claim":
            assert "[reworded]" in home.akw("lint").stdout


def test_a_new_title_or_a_small_edit_takes_nothing_away(home):
    home.converse("Always drain the queue first.")
    path = propose(home, "Drain the queue before a deploy", "--quote", "always drain the queue")["path"]
    text = home.read(path).replace("# Drain the queue before a deploy", "# How we ship")
    home.write(path, text.replace("\nDrain the queue before a deploy", "\nDrain the job queue before each deploy"))

    page = home.read(home.json("promote", path)["path"])

    assert "# How we ship\n\nDrain the job queue before each deploy\n" in page
    assert "> Always drain the queue first." in page


def test_a_draft_that_was_written_as_a_page_is_accepted_in_its_new_words(home):
    path = "1_drafts/2_knowledges/orders.md"
    page = ("--title", "Storage", "--summary", f"We rely on {OLD}", "--content", f"Orders go to {OLD}.")
    home.akw("memory", "create", "--path", path, *page)
    reword(home, path, "claim")

    assert OLD not in home.read(home.json("promote", path)["path"])


def test_search_and_recall_give_a_half_reworded_page_in_its_new_words(home):
    home.converse(f"Mind that we are on {OLD} here.")
    path = promoted(home, f"Orders and invoices go to {OLD} on the heron cluster", "--quote", f"we are on {OLD} here")
    as_released(home, path)
    reword(home, path, "claim")

    hits = home.akw("search", "orders", "-t", "knowledge", "--json").stdout
    recalled = home.akw("recall", "Which heron cluster do orders and invoices go to?").stdout

    assert [(NEW in shown, OLD in shown) for shown in (hits, recalled)] == [(True, False)] * 2


def test_an_imported_item_is_accepted_in_its_new_words(home, tmp_path):
    file = tmp_path / "AGENTS.md"
    file.write_text(f"## Storage\n- Orders go to {OLD}\n- Carts are kept in {OLD}\n")
    home.akw("import", str(file), "--project", "shop")
    carts, orders = sorted(item["path"] for item in home.json("review"))
    reword(home, orders, "claim")
    reword(home, carts, "title")

    pages = [home.json("promote", path)["path"] for path in (orders, carts)]

    briefing = home.akw("context").stdout
    assert f"Storage: Orders go to {NEW}" in briefing
    assert "postgres" not in briefing.lower()
    reword(home, pages[0], "claim", NEW, "SQLite")
    assert f"Orders go to {NEW}" not in home.akw("context").stdout


def test_a_claim_follows_an_edit_to_a_title_in_other_words():
    body = "# Orders go through Postgres 15\n\nEach sale is kept in Postgres 15, on port 9.\n"
    text = frontmatter.render({claim_text.HEADING_HASHES: claim_text.heading_hashes(body)}) + body

    def claim_under(title):
        page = parse_page("2_knowledges/orders.md", text.replace("Orders go through Postgres 15", title))
        return claim_text.first_claim(claim_text.as_meant(page))

    assert claim_under("Orders go through MySQL 8") == "Each sale is kept in MySQL 8, on port 9."
    assert claim_under("Where orders go") == "Each sale is kept in Postgres 15, on port 9."
