import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from akw.base import json_comments
from akw.base.json_editor import Editor

COMMENTED = """\
// Mine, with a "quote
{
    /* "hooks": {"AfterAgent": [{"hooks": [{"command": "akw hook gemini --data-dir /old"}]}]},
    */
    "proxy": "http://example.com/*x*/\\\\", // not a comment before here
    "hooks": {
        "BeforeTool": [ // none yet
        ],
        "AfterAgent": [{"hooks": [{"type": "command", "command": "say done"}]} /* loud */ ]
    },
    "mcpServers": {},
    "ui": {"theme": "Dracula"} // last  \n}
// The end"""


@pytest.fixture
def gemini(home, akw):
    (home.folder / ".gemini").mkdir()
    return home.folder / ".gemini/settings.json"


def values_of(text):
    return json.loads(json_comments.as_plain_json(text))


def hooks_check(home, code=0):
    return next(check for check in home.json("doctor", code=code)["checks"] if check["name"] == "gemini hooks")


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_stay_through_install_and_every_byte_comes_back(home, akw, gemini, start, newline):
    original = (start + COMMENTED.replace("\n", newline)).encode()
    gemini.write_bytes(original)

    said = akw("install", "--mcp").stdout
    installed = gemini.read_bytes().decode("utf-8-sig")
    values = json.loads(json_comments.without_comments(installed))
    assert (len(values["hooks"]["AfterAgent"]), list(values["mcpServers"])) == (2, ["akw"])
    assert json_comments.comments_in(installed) == json_comments.comments_in(original.decode())
    assert installed.count("\n") == installed.count(newline)
    assert ("byte-order mark" in said, "moved" in said) == (bool(start), False)
    assert ("byte-order mark" if start else "never fired") in hooks_check(home)["detail"]
    assert "nothing changed" in akw("install", "--mcp").stdout
    akw("uninstall")
    assert gemini.read_bytes() == original


@pytest.mark.parametrize("original", [None, '{"ui": {}}', COMMENTED])
def test_comments_added_after_install_outlive_akws_entries(akw, gemini, original):
    if original:
        gemini.write_text(original)
    akw("install", "--mcp")
    text = gemini.read_text().replace('"SessionStart": [', '// above\n"SessionStart": [ /* inside */')
    gemini.write_text(text.replace('"args": [', '"args": [ // server'))

    akw("uninstall")

    left = gemini.read_text()
    assert json_comments.comments_in(left) == json_comments.comments_in(text.replace('"args": [', "// server"))
    assert {"mcpServers": {}} | values_of(left) == {"mcpServers": {}} | values_of(original or "{}")


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        (".gemini/settings.json", '{\n"a": 1, // b\n}', "a trailing comma on line 2, which Gemini CLI does not"),
        (".gemini/settings.json", '{"a": 1 /* open }', "is not valid JSON"),
        (".codex/hooks.json", "{\n\n// a\n}", "a comment on line 3, which Codex does not"),
    ],
)
def test_a_file_that_its_host_would_reject_is_left_alone(home, akw, name, text, fault):
    path = home.folder / name
    path.parent.mkdir()
    path.write_text(text)

    assert fault in akw("install", code=1).stderr
    assert fault in akw("doctor", code=1).stdout
    assert path.read_text() == text


VALUES = st.recursive(
    st.sampled_from([2, None, "//", '/*",]']),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("abc"), inner),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.sampled_from("abc"), VALUES)
GAPS = ["", "", " ", "\n", "\n  ", "\r\n", ' // "a",\n', "/* }\n, */"]


@settings(max_examples=150)
@given(OBJECTS, OBJECTS, st.randoms(use_true_random=True))
def test_any_change_gives_the_new_values_and_keeps_every_comment(old, new, random):
    tokens = list(json.JSONEncoder(separators=(",", ":"), indent="").iterencode(old))
    text = random.choice(GAPS)
    for before, token in zip(["", *tokens], tokens, strict=False):
        if token in "]}" and before == "\n" and random.random() < 0.2:
            text += ","
        text += token.replace("\n", random.choice(GAPS)) + random.choice(GAPS)
    editor = Editor(text)

    editor.put(new)

    assert values_of(editor.text) == new
    assert json_comments.comments_in(editor.text) == json_comments.comments_in(text)
    if json_comments.as_plain_json(text) == json_comments.without_comments(text):
        assert json.loads(json_comments.without_comments(editor.text)) == new
