"""Which pages count as personal."""

import pytest

from akw.markdown.page import parse_page
from akw.vault.personal import is_personal

MARKED = [
    *(f"---\npersonal: {value}\n---\nText" for value in ("true", "yes", '"true"', "True", "[true]", "ture")),
    "---\nPersonal: true # mine\n---\n",
    '---\nname: a\nmetadata: {personal: "true"}\n---\n',
    '---\nname: a: b\nmetadata:\n  personal: "true"\n---\n',
    '---\ntitle: "open\n  personal: true\n---\n',
    "---\npersonal:true\n---\n",
    "---\npersonal: true\npersonal: false\n---\n",
    "---\ntitle: A\npersonal: true\nText",
    "title: A\npersonal: true\n---\nText",
]
UNMARKED = [
    *(f"---\npersonal: {value}\n---\nText" for value in ("false", "No", "", '"false"')),
    "---\ntitle: 'Write personal: true'\nphones:\n  personal: 123\n---\n",
    "---\ntitle: A\n---\npersonal: true\n",
    "# Sharing\n\npersonal: true\n",
    "Write this:\n```\npersonal: true\n```\n",
]


@pytest.mark.parametrize("text", MARKED + UNMARKED)
def test_a_doubtful_mark_counts_and_a_mention_does_not(text):
    assert is_personal(parse_page("2_knowledges/a.md", text)) == (text in MARKED)
