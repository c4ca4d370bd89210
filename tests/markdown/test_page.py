import os
import unicodedata

import pytest

from akw.markdown.page import MAX_PAGE_BYTES, load_page, parse_page

CLEAN = "---\nsummary: Café rules\ntags: [deploy, ops]\ndate: 2026-03-04\n---\n# Heron\n\nThe heron waits.\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("date:", "description: a: b\ndate:").encode(),
        CLEAN.replace("---\n#", "#").encode(),
        (CLEAN.replace("---\n#", "\n#") + "\n---\nBelow a rule.").encode(),
        *(
            CLEAN.replace("[deploy, ops]", tags).encode()
            for tags in ("deploy, ops", "#deploy #ops", '"#deploy ops"', "\n- deploy\n- Ops", "\n\t- deploy\n\t- ops")
        ),
        (CLEAN.replace("tags: [deploy, ops]\n", "") + "#deploy `#not` #ops #1").encode(),
        *(
            CLEAN.replace("2026-03-04", day).encode()
            for day in (
                "2026/3/4",
                "4 March 2026",
                '"Mar 4th, 2026"',
                "04.03.2026",
                "2026-03-04T10:00:00Z",
                '"[[2026-03-04]]"',
            )
        ),
    ],
)
def test_a_page_is_indexed_however_it_was_saved(home, content):
    saved = home.write("2_knowledges/page.md", content)

    (hit,) = home.json("search", "cafe waits")

    assert (hit["title"], hit["summary"], hit["date"]) == ("Heron", "Café rules", "2026-03-04")
    assert load_page(str(home.vault), hit["path"]).tags == ["deploy", "ops"]
    assert saved.read_bytes() == content


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Property\n---\n# Heading", "Property"),
        ("---\n---\n```\n# comment\n```\n# Heading", "name"),
        ("\n<!-- lint: off -->\n%% mine %%\n# **Heading** ##\nText", "Heading"),
        ("---\ntags: a\n---\nHeading\r\n===  \r\nText", "Heading"),
        ("## Subheading\n\n# Later", "name"),
        ("Subheading\n---\n", "name"),
        ("Some prose.\n\n# Later", "name"),
        ("    # code", "name"),
        ("---\nJust a rule, then prose.\n\n---\n", "name"),
        ("", "name"),
    ],
)
def test_a_title_is_the_property_else_an_opening_level_one_heading_else_the_file_name(text, title):
    assert parse_page("folder/name.md", text).title == title


def test_what_is_not_a_page_is_skipped_and_named(home, akw):
    bomb = "a0: &a0 [x, x, x, x, x, x, x, x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 8)}]\n" for n in range(1, 12)
    )
    home.write("2_knowledges/good.md", "heron")
    home.write("2_knowledges/.trash/hidden.md", "heron")
    home.write(".obsidian/hidden.md", "heron")
    home.write("2_knowledges/binary.md", b"heron \x89PNG" + bytes(range(256)) * 4)
    home.write("2_knowledges/bomb.md", f"---\n{bomb}---\nheron")
    home.write("2_knowledges/deep.md", f"---\na: {'[' * 5000}{']' * 5000}\n---\nheron")
    home.write("2_knowledges/self.md", "---\na: &a [*a]\n---\nheron")
    home.write("2_knowledges/huge.md", "heron " * (MAX_PAGE_BYTES // 6 + 1))
    (home.vault / "2_knowledges/folder.md").mkdir()
    (home.vault / "2_knowledges/dangling.md").symlink_to("nothing")
    (home.vault / "2_knowledges/loop.md").symlink_to("loop.md")
    (home.vault / "2_knowledges/up").symlink_to("..")
    os.mkfifo(home.vault / "2_knowledges/pipe.md")

    first = akw("search", "heron")

    names = ("binary", "bomb", "deep", "self", "huge", "folder", "dangling", "loop", "pipe")
    for output in (first.stderr, akw("reindex").stderr, akw("doctor").stdout):
        assert [name for name in names if f"2_knowledges/{name}.md: it" not in output] == []
    assert (
        home.found("heron")
        == [each["path"] for each in home.json("memory", "ls", "-t", "knowledge")]
        == ["2_knowledges/good.md"]
    )
    assert "akw search" in home.session().start()
    assert "it is binary" in akw("memory", "read", "2_knowledges/binary.md", code=1).stderr


def test_every_file_name_gives_a_hit_whose_path_opens(home):
    names = ["a b", "a_b", "a-b", "🐘", unicodedata.normalize("NFD", "café"), "it's #1 [x]", "tab\tname"]
    for name in names:
        home.write(f"2_knowledges/{name}.md", f"heron {name}")

    paths = home.found("heron")

    assert sorted(home.json("memory", "read", path)["content"] for path in paths) == sorted(
        f"heron {name}" for name in names
    )
    assert "heron" in home.akw("memory", "read", "2_knowledges/café.md").stdout
