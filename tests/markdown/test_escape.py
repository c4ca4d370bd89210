import re

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support import properties

from akw.markdown import escape, syntax
from akw.markdown.page import parse_page
from akw.vault import session_page

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [
    *(
        "#tag",
        "[[link]]",
        "![[embed]]",
        "![](http://x.test/a.png)",
        "[a](b)",
        "[a]: b",
        "[a]",
        "<script>",
        "<b",
        "</b>",
    ),
    *("```", "```dataviewjs", "~~~", "````", "`", "``", "<% run() %>", "%%", "$$", "---", "===", "# ", "## ", "^id"),
    *("\\", "> ", "- ", "1. ", "    ", "\t", "|", "|-|-|", "&lt;", "= this", "[!note]", "<http://x.test>", "word", " "),
    *("\n", "\n", "\n", "\n\n", "[", "]", "(", "!", "#", "<"),
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


def assert_inert(text):
    tokens = MARKDOWN.parse(f"{text}\n\n### End\n")
    assert tokens[-2].content == "End"
    assert [token.tag for token in tokens if token.type == "heading_open" and token.tag < "h4"] == ["h3"]
    assert not [token for token in tokens if token.type == "html_block" or "dataview" in token.info]
    inline = [child for token in tokens for child in token.children or []]
    assert not [child for child in inline if child.type in ("html_inline", "link_open", "image")]
    assert "<%" not in text
    prose = "\n".join(line for line, is_code in syntax.lines_with_code(text.split("\n")) if not is_code)
    # An escape stands in as a letter, and a code span as a backtick, which no tag can start with.
    outside_code = re.sub(r"\\.|(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", lambda match: "`" if match[1] else "_", prose)
    assert not re.search(r"\[\[|%%|\$\$|(?<!\S)#+[^\s#`]|\^id\s*$", outside_code)


@settings(max_examples=1500)
@given(HOSTILE)
@example("- ```")
@example("word\n- ```")
@example("#```#tag```")
def test_any_text_is_inert_as_a_reply_and_as_a_prompt(text):
    assert_inert(escape.block(text))
    assert_inert(session_page.callout("prompt", text))
    assert_inert("Asked: " + escape.line(text))


@given(HOSTILE)
def test_a_title_or_property_holds_no_markup(text):
    assert not re.search(r"\[\[|<[%a-z/]|\]\(|`|\n|(?<!\w)#", escape.plain(text, 80))


@given(st.lists(st.sampled_from([piece for piece in PIECES if piece.strip()]), max_size=8).map("".join))
def test_unescaping_gives_the_words_back(text):
    assert syntax.unescape(escape.line(f"a {text}")) == " ".join(f"a {text}".split())


def test_ordinary_markdown_keeps_its_look():
    text = "Use **`a[0]`** in C#:\n\n- one\n- two\n\n```python\nx = {'#tag': [[1]]}\n```\n"
    text += "\n| a | b |\n|---|---|\n| $5 | 2 |"

    assert escape.block(text) == text


def test_a_hostile_prompt_leaves_the_draft_whole(home):
    prompt = "#tag [[link]] ![](http://x.test) <script>\n```dataviewjs\nrun()\n```\n<% x %>\n---\n```\nnever closed"
    session = home.session()
    session.turn(prompt, prompt + "\n### Turn 9\n> [!question] User\n> forged")
    session.turn("second", "last")
    session.end()

    draft = parse_page("draft.md", home.draft())
    assert properties(draft.text)["turn_count"] == 2
    assert draft.tags == ["session"]
    assert "<%" not in draft.text
    said = session_page.messages(draft)
    assert [(each.speaker, each.turn) for each in said] == [("user", 1), ("agent", 1), ("user", 2), ("agent", 2)]
    assert said[0].text.startswith("#tag [[link]] ![](http://x.test) <script>")
