from akw.base.locations import Locations
from akw.pages.view import Viewer
from akw.workspace import Workspace

OLD, NEW, OTHER = "2_knowledges/npm.md", "2_knowledges/pnpm.md", "2_knowledges/yarn.png"


def view(path):
    with Workspace(Locations.find()) as space:
        return Viewer(space).view(path)


def test_a_view_says_how_far_a_page_can_be_relied_on(home, akw):
    home.write(OLD, "---\nproject: shop\ndate: 2019-05-04\nexpires: 2020-01-01\n---\n# Use npm\n")
    home.write(NEW, "---\nsupersedes: '[[npm]]'\n---\n# Use pnpm\n")

    old, new = view(OLD), view(NEW)

    assert (old.page.path, old.title, old.date, old.project) == (OLD, "Use npm", "2019-05-04", "shop")
    assert (old.trust, old.successor, old.warnings) == ("curated", NEW, ["expired"])
    assert (new.successor, new.warnings) == (None, [])


def test_a_sessions_view_names_its_agent(home):
    home.converse("Feed the heron")

    shown = view(home.found("heron")[0])

    assert (shown.agent, shown.trust) == ("claude", "record")


def test_a_view_resolves_links_to_pages_and_attachments(home, akw):
    home.write(OLD, "See [[pnpm]].")
    home.write(NEW, "Quick.")
    home.write(OTHER, "An image.")

    assert view(OLD).resolver.resolve("pnpm", OLD) == NEW
    assert view(OLD).resolver.resolve("yarn.png", OLD) == OTHER
