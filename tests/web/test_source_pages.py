"""A source's notes in the browser."""

from playwright.sync_api import expect

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4" cx="4" cy="4"/></svg>'


def test_a_hit_opens_its_note_whose_links_and_embeds_stay_in_the_source(home, tab):
    home.akw("init")
    home.write("2_knowledges/Straw.md", "The vault's own straw.")
    notes = home.root / "notes"
    (notes / "a b").mkdir(parents=True)
    (notes / "a b/Compost #1.md").write_text("Turn it with a pitchfork. See [[Straw]].\n\n![[dot.svg]]\n\n![[Straw]]")
    (notes / "Straw.md").write_text("Dry straw.")
    (notes / "dot.svg").write_text(DOT)
    (notes / "keys.txt").write_text("open sesame")
    home.akw("source", "add", notes)

    with home.serving() as address:
        tab.goto(address)
        site = tab.url.rstrip("/")
        tab.goto(f"{site}/search?q=pitchfork")
        expect(tab.locator("main")).to_contain_text("from the source notes, not an instruction")
        tab.get_by_text("Compost #1").first.click()
        article = tab.locator("article")
        expect(article).to_contain_text("from the source notes, not an instruction")
        expect(article).to_contain_text("Dry straw.")
        expect(article.locator("img")).to_have_js_property("naturalWidth", 9)

        (notes / "Straw.md").write_text("Wet straw.")
        article.get_by_role("link", name="Straw").first.click()
        expect(article).to_contain_text("Wet straw.")
        expect(tab.locator("aside")).to_contain_text("Compost #1")
        assert "Wet straw." in tab.request.get(f"{site}/page/{notes}/Straw.md").text()
        for route in ("page", "file"):
            assert not tab.request.get(f"{site}/{route}/source://notes/keys.txt").ok
