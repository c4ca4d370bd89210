import io
import json
import re
import wave
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

NOTE = """---
deploy:
  region: eu-west
  owners:
    - name: ops
      page: "[[Other note]]"
---
First line
second line, ==very **bright**==, x==1 and y==2, ~~gone~~, #area/queue, issue #12 and https://example.invalid/a_b.
Seen%% inline secret %% and `%% code %%`.[^long] Also.^[An inline note.] It costs $5 or $6, and $a_1 * b_1 * c$.

    %% indented %%

<!-- A secret of 5%%.

It goes on. -->

%%
A block secret.

- with a list
%%

[^long]: A long note.

- [ ] open
- [x] done
- [?] unsure

^list

> [!FAQ]- Folded *title*
> Hidden at first.
> > [!error]+
> > Inner.

> A quotation.

^quote

| Left | Middle | Right |
|:--|:-:|--:|
| a<br>b | [[Other note\\|piped]] | c |
^table

[encoded](Other%20note.md#Second%20part) [angled](<Other note.md>) [[Other note#Second part]] [[Missing]]

$$
x_1 * y_1 * z
$$

```mermaid
graph TD
%% drawn
```
"""
OTHER = """Opening words.

## Second part

Part text.[^1] ![[dot.svg|20]]

[^1]: Its note.

## Third part

- outer
    - nested item ^item
"""
SVG = """<svg xmlns="http://www.w3.org/2000/svg" width="40" height="40" onload="document.title = 'ran'">
<style>circle { fill: rgb(0, 128, 0) }</style><circle cx="20" cy="20" r="20"/>
<script>document.title = 'ran'</script><image href="/file/2_knowledges/media/other.svg" width="9" height="9"/></svg>"""


@pytest.fixture
def site(home, akw, tab):
    """The site's origin, with the tab let in."""
    with home.serving() as address:
        tab.goto(address)
        yield f"http://{urlsplit(address).netloc}"


def silence(seconds):
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 1, 8000, 0, "NONE", ""))
        file.writeframes(b"\x80" * 8000 * seconds)
    return sound.getvalue()


def test_a_note_reads_as_in_obsidian_and_a_conversation_stays_text(home, site, tab):
    home.write("2_knowledges/note.md", NOTE.replace("\n", "\r\n"))
    home.write("2_knowledges/Other note.md", OTHER)
    tab.goto(f"{site}/page/2_knowledges/note.md")
    within = tab.locator("article").locator
    text = tab.locator("article").inner_text()

    assert "First line\nsecond line, very bright, x==1 and y==2" in text
    assert "secret" not in text
    assert "with a list" not in text
    for selector, texts in {
        "mark": ["very bright"],
        "s": ["gone"],
        "p:not(.facts) > .tag": ["#area/queue"],
        "code:not(.task-state)": ["%% code %%", "%% indented %%", "graph TD %% drawn"],
        ".math": ["a_1 * b_1 * c", "x_1 * y_1 * z"],
        ".footnotes li": ["A long note. ↩︎", "An inline note. ↩︎"],
        "li:has(:checked)": ["done", "?unsure"],
        "li:has(input:not(:checked))": ["open"],
        "a[href^=https]": ["https://example.invalid/a_b"],
        "a[href$='Other%20note.md']": ["piped", "angled"],
        "a[href$='Other%20note.md#h-second-part']": ["encoded", "Other note > Second part"],
        ".broken": ["Missing"],
    }.items():
        expect(within(selector)).to_have_text(texts)
    assert within("[id^='^']").evaluate_all("all => all.map(each => each.tagName)") == ["UL", "BLOCKQUOTE", "TABLE"]
    aligned = within("td:visible").evaluate_all("all => all.map(each => getComputedStyle(each).textAlign)")
    assert aligned == ["left", "center", "right"]
    assert within("td").first.inner_text() == "a\nb"
    expect(tab.locator("aside dd dd")).to_contain_text(["eu-west", "ops"])
    expect(tab.locator("aside dd dd dd a")).to_have_text("Other note")
    expect(tab.get_by_text("Hidden at first.")).to_be_hidden()
    within(".kind-question > summary", has_text="Folded title").click()
    expect(within(".kind-question .kind-danger").get_by_text("Inner.")).to_be_visible()
    within(".footnote-ref a").first.click()
    expect(tab.locator(":target")).to_contain_text("A long note.")

    typed = ["a == b == c and ==d==", "50%% of %%PATH%%", "see [^x] ^[y] #tag $a$ <br> ![[note]]", "[^x]: kept"]
    home.converse("\n".join([*typed, "- [a] choice"]), "\n".join(typed))
    tab.goto(f"{site}/page/{home.found('choice')[0]}")
    assert within(".kind-question").inner_text().split("\n\n")[1:] == ["\n".join(typed), "[a] choice"]
    assert within("> p").last.inner_text() == "\n".join(typed)


def test_a_hit_opens_at_its_match(home, site, tab):
    filler = "\n\n".join(f"Paragraph {number} of the quokka." for number in range(80))
    code = "\n".join(f"> > step {number}" for number in range(150))
    folded = f"> [!note]- Outer\n> > [!tip]- Inner\n> > ```\n{code}\n> > quokka & wombat\n> > ```"
    home.write("2_knowledges/long.md", f"# Long\n\n%%\nhidden numbat\n%%\n{filler}\n\n{folded}\n\n{filler}")
    steps = "\n".join(f"Step {number} went well." for number in range(200))
    home.converse("Tidy the build", f"{steps}\nThe axolotl flag was wrong.\n{steps}")

    for query, around in {"wombat quokka": "step 149", "axolotl": "flag was wrong", "numbat": "hidden"}.items():
        tab.goto(f"{site}/search?q={query}")
        tab.locator("#results a[href^='/page/']").first.click()
        expect(tab.locator("#match")).to_be_in_viewport()
        assert tab.locator("#match").inner_text() in query
        expect(tab.locator("#match").locator("..")).to_contain_text(around)

    tab.goto(f"{site}/page/2_knowledges/long.md?find=<b>+amp+mark+(&line=x")
    assert tab.locator("article :is(mark, b)").count() == 0


def test_embeds_are_shown_within_bounds(home, site, tab):
    home.write("1_drafts/2_notes/Other note.md", OTHER)
    home.write("2_knowledges/loop.md", "Loop text. ![[host]]")
    home.write("2_knowledges/huge.md", "word " * 70_000)
    for level in range(9):
        home.write(f"2_knowledges/deep{level}.md", f"Level {level}.\n\n" + f"![[deep{level + 1}]]\n" * 4)
    embeds = ["Other note", "Other note#Second part", "Other note#^item", "Other note#Nowhere", "loop", "huge", "deep0"]
    home.write("2_knowledges/host.md", "\n".join(f"![[{target}]]" for target in embeds))
    tab.goto(f"{site}/page/2_knowledges/host.md")
    whole, part, block, missing, loop, huge, deep = tab.locator("article > div > .embed").all()

    expect(whole).to_contain_text("Opening words.")
    expect(whole.locator(".tag")).to_have_text("record")
    expect(part.locator("h2")).to_have_text(["Second part"])
    assert whole.locator(".footnotes li").get_attribute("id") != part.locator(".footnotes li").get_attribute("id")
    expect(block.locator("li")).to_have_text(["nested item"])
    expect(missing).to_contain_text("has no heading 'Nowhere'")
    expect(loop).to_contain_text("Loop text. hostIt embeds itself.")
    assert loop.locator(".tag").count() == 0
    expect(huge).to_contain_text("too long")
    expect(deep).to_contain_text("Level 4.")
    expect(deep).not_to_contain_text("Level 5.")
    assert tab.locator(".embed").count() == 100


def test_an_embedded_item_brings_its_children_and_its_footnotes(home, site, tab):
    home.write("2_knowledges/list.md", "- first\n- second[^1] ^li\n\t- child\n- third[^2]\n\n[^1]: Mine.\n[^2]: Not.\n")
    home.write("2_knowledges/lister.md", "![[list#^li]]")
    tab.goto(f"{site}/page/2_knowledges/lister.md")

    expect(tab.locator(".embed li")).to_have_text([re.compile("second"), "child", re.compile("Mine")])


def test_attachments_are_shown_and_inert(home, site, tab):
    files = {"dot.svg": SVG, "other.svg": SVG, "a tone.wav": silence(60), "clip.webm": silence(1), "paper.pdf": "%PDF"}
    for name, content in (files | {"page.html": "<script>alert(1)</script>"}).items():
        home.write(f"2_knowledges/media/{name}", content)
    images = "![[dot.svg]] ![[dot.svg|100]] ![A dot|60x30](media/dot.svg) [![80](<media/dot.svg> 'Dot')](show.md)"
    home.write("2_knowledges/show.md", f"{images}\n![](media/a%20tone.wav) ![[clip.webm]] ![[paper.pdf#page=2]]")
    tab.goto(f"{site}/page/2_knowledges/show.md")

    sizes = tab.locator("article img").evaluate_all("all => all.map(img => [img.naturalWidth, img.width, img.height])")
    assert sizes == [[40, 40, 40], [40, 100, 100], [40, 60, 30], [40, 80, 80]]
    expect(tab.locator("video")).to_have_js_property("duration", 1)
    expect(tab.locator("audio")).to_have_js_property("duration", 60)
    seek = "audio => new Promise(done => { audio.onseeked = () => done(audio.currentTime); audio.currentTime = 50 })"
    assert tab.locator("audio").evaluate(seek) == 50
    tab.get_by_role("link", name="paper.pdf").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == "%PDF"

    tab.goto(f"{site}/page/2_knowledges/media/page.html")
    expect(tab.locator("article pre")).to_have_text("<script>alert(1)</script>")
    served = tab.request.get(f"{site}/file/2_knowledges/media/page.html")
    assert served.headers["content-disposition"].startswith("attachment")
    tab.goto(f"{site}/page/2_knowledges/media/dot.svg")
    expect(tab.locator("article img")).to_have_js_property("naturalWidth", 40)

    with tab.context.new_page() as alone:  # The browser reports what it blocks, which `tab` takes for a fault.
        answered = []
        alone.on("response", lambda response: answered.append(response.url))
        alone.goto(f"{site}/file/2_knowledges/media/dot.svg")
        assert alone.title() != "ran"
        assert answered == [alone.url]
        assert alone.locator("circle").evaluate("circle => getComputedStyle(circle).fill") == "rgb(0, 128, 0)"


def test_history_follows_a_page_on_disk(home, site, tab):
    old, new = "1_drafts/2_notes/old.md", "1_drafts/2_notes/new.md"
    home.akw("memory", "create", "--path", old, "--title", "Deploy", "--content", "Drain the queue before a deploy.")
    home.write(old, home.read(old) + "\nThen wait.")
    tab.goto(f"{site}/page/{old}")
    expect(tab.locator("#history li")).to_contain_text(["Edited outside akw", "create"])

    (home.vault / old).rename(home.vault / new)
    tab.goto(f"{site}/page/{new}")
    expect(tab.locator("#history li")).to_contain_text(["Renamed and edited outside akw", "as old.md"])

    home.write(old, "# Lunch\n\nSoup on Mondays.")
    tab.goto(f"{site}/page/{old}")
    expect(tab.locator("aside")).to_contain_text("Replaced outside akw")
    assert tab.locator("#history").count() == 0
    tab.goto(f"{site}/page/{new}")
    tab.get_by_role("link", name="create").click()
    expect(tab.locator("main")).to_contain_text("Drain the queue before a deploy.")


def test_a_page_in_a_subfolder_shows_media_from_around_it_and_nothing_else(home, tab):
    own = home.folder / "Notes"
    (own / ".obsidian").mkdir(parents=True)
    card = {"id": "a", "type": "text", "x": 0, "y": 0, "text": "A ==card=="}
    files = {"Pasted image.svg": SVG, "Diary.md": "Private words.", "docs/Guide.md": "Guide words."}
    files |= {"akw/2_knowledges/board.canvas": json.dumps({"nodes": [card]})}
    files |= {
        "akw/2_knowledges/show.md": "![[Pasted image.svg]] ![[Diary]] ![[Guide]] ![[akw/2_knowledges/board.canvas]]"
    }
    home.akw("init", "--vault", own / "akw")
    for path, text in files.items():
        (own / path).parent.mkdir(exist_ok=True)
        (own / path).write_text(text)
    home.akw("source", "add", own / "docs")

    with home.serving() as address:
        site = f"http://{urlsplit(address).netloc}"
        tab.goto(address.replace("/?", "/page/2_knowledges/show.md?"))
        expect(tab.locator("article img")).to_have_js_property("naturalWidth", 40)
        expect(tab.locator(".embed")).to_contain_text(["Guide words.", "A card"])
        assert tab.get_by_role("link", name="Diary").get_attribute("href").startswith("obsidian://open?")
        assert "Private" not in tab.content()
        for path in ("Diary.md", "..%2Fa.svg", ".obsidian/a.svg"):
            assert tab.request.get(f"{site}/file/around://{path}").status == 403
