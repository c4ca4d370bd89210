import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from akw.base.errors import Invalid
from akw.markdown import frontmatter

BROKEN = "summary: Fix: this\n"


@pytest.mark.parametrize("other_line", ["", BROKEN])
@pytest.mark.parametrize("value", ["007", "no", "1.10", "1e3", "null", "12:30", "2026-05-04", "2026-05-04T09:00:00Z"])
def test_a_value_stays_the_text_that_was_written(other_line, value):
    properties, _ = frontmatter.read(f"{other_line}one: {value}\nflow: [{value}]\nitems:\n  - {value}\n")

    assert (properties["one"], properties["flow"], properties["items"]) == (value, [value], [value])


@pytest.mark.parametrize(
    ("lines", "value"),
    [
        ("key:tight", "tight"),
        ("key: first\n  second", "first second"),
        ("key: 'it''s'", "it's"),
        (r'key: "C:\Users\me"', r"C:\Users\me"),
        (r'key: "\ud83d\udc18"', "🐘"),
        ("key: [[Heron]]", "[[Heron]]"),
        ('key: [a, "b, c"]', ["a", "b, c"]),
        ("key: [#a, #b]", ["#a", "#b"]),
        ("key: [re: this, b]", ["re: this", "b"]),
        ("key:\n\t- a\n\t- b", ["a", "b"]),
        ("key:\n  # why\n  - a", ["a"]),
        ("key:\n  -\n  - a", ["a"]),
        ("key:\n  - [draft]", ["[draft]"]),
    ],
)
def test_a_block_that_yaml_refuses_is_read_as_it_was_meant(lines, value):
    properties, fault = frontmatter.read(f"{BROKEN}{lines}\n")

    assert properties == {"summary": "Fix: this", "key": value}
    assert fault


def test_setting_a_property_keeps_comments_unknown_keys_and_line_ends():
    text = "---\r\n# mine\r\nstatus: open  # why\r\nodd: {a: 1}\r\nlist:\r\n- a\r\n\r\n# end\r\n---\r\nBody\r\n"

    changed = frontmatter.set_properties(text, {"status": "done"}, "\r\n")

    assert changed == text.replace("open", "done")
    assert frontmatter.set_properties(text, {"list": None}, "\r\n") == text.replace("list:\r\n- a\r\n", "")


OTHER_LINES = [
    "# comment",
    "",
    "a: 1",
    "b: 'x'  # note",
    "c:\n  - p\n  - q",
    "d: |\n  text\n\n  more",
    "e: {f: g}",
    "h: a: b",
    "i:",
]
VALUES = st.text(st.characters(codec="utf-8"), max_size=12)


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(OTHER_LINES), unique=True),
    st.integers(0, 9),
    VALUES | st.lists(VALUES, max_size=2),
    st.sampled_from(["\n", "\r\n"]),
)
def test_setting_one_property_changes_nothing_else(others, place, value, newline):
    before, after = ("".join(f"{line}\n" for line in lines) for lines in (others[:place], others[place:]))
    before, after = f"---\n{before}".replace("\n", newline), f"{after}---\nBody\n---\n".replace("\n", newline)

    changed = frontmatter.set_properties(f"{before}key: old{newline}{after}", {"key": value}, newline)

    assert changed.startswith(before)
    assert changed.endswith(after)
    assert yaml.safe_load(changed[len(before) : len(changed) - len(after)]) == {"key": value}


@settings(max_examples=1000)
@given(
    st.lists(
        st.sampled_from([*"a1:#-[],'\"\\&*|>{}?% é\t", "\n", "\n", "k: ", "\nj: ", "\n  - ", "\n- ", "  "]), max_size=12
    )
)
def test_a_block_with_no_fault_is_read_as_yaml_reads_it(pieces):
    block = "k: " + "".join(pieces) + "\n"
    try:
        properties, fault = frontmatter.read(block)
    except Invalid:
        return
    if not fault:
        assert properties == yaml.load(block, yaml.CBaseLoader)
