import pytest

from akw.markdown import links

PATHS = ["root-note.md", "a/root-note.md", "a/N.md", "b/N.md", "b/deep/N.md", "a/pic.png", "a/v1.2.md", "cafe\u0301.md"]


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("[[root-note]]", "a/x.md", ["root-note.md"]),
        ("\\`[[root-note]]\\` \\`c`n``[[N]]`", "a/x.md", ["root-note.md"]),
        ("[[N#H]] [[n|x]] [[N#^block]] | [[N\\|x]] |", "b/x.md", ["b/N.md"] * 4),
        ("[[N]] [[deep/N]] [[../N]] [[#H]]", "b/deep/x.md", ["b/deep/N.md", "b/deep/N.md", "b/N.md", "b/deep/x.md"]),
        ("![[pic.png]] [[v1.2]] [x](caf%C3%A9.md) [[an alias]] [[pic]]", "x.md", [*PATHS[5:], None, None]),
        ("`[[ -f x ]]`\n```\n[[ -f x ]]\n```\n\n    [[ -f x ]]\n\\[[N]] %% [[N]] %% [a](https://x.y)", "x.md", []),
    ],
)
def test_links_resolve_as_in_obsidian(text, source, expected):
    resolver = links.Resolver(PATHS)

    assert [resolver.resolve(link.target, source) for link in links.found_in(text)] == expected
