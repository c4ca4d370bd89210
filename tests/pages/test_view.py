from akw.base.locations import Locations
from akw.pages.view import view_page
from akw.workspace import Workspace

OLD, NEW, OTHER = "2_knowledges/npm.md", "2_knowledges/pnpm.md", "2_knowledges/yarn.md"


def view(path, *arguments):
    with Workspace(Locations.find()) as space:
        return view_page(space, path, *arguments)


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


def test_a_view_resolves_the_pages_links_or_the_names_that_are_given(home, akw):
    home.write(OLD, "See [[pnpm]].")
    home.write(NEW, "Quick.")
    home.write(OTHER, "Also quick.")

    assert view(OLD).resolver.resolve("pnpm", OLD) == NEW
    assert view(OLD, ["yarn"]).resolver.resolve("yarn", OLD) == OTHER
