"""Rules as people type them, and what lint says of them."""

import pytest
from recording import send

from akw.hosts import event
from akw.hosts.event import Entry
from akw.markdown.page import page_from_bytes
from akw.rules import rule_page

TYPED = {
    "when_path: **/*.lock": ["**/*.lock"],
    "when_path:\n  - *.lock\n  - gen/**": ["*.lock", "gen/**"],
    "when_path: [*.lock, gen/**]": ["*.lock", "gen/**"],
    "when_command: [a, b]\nwhen_path:\nwhen_text: []\naction:": ["a", "b"],
    "when_command: npm install  # use pnpm": ["npm install"],
    "when_command: # later": [],
    "when_text: a: b": ["a: b"],
    "when_text:\n  - a: b\n  - # noqa\n  -\n  - c#d": ["a: b", "# noqa", "c#d"],
    "when_text: # the bad ones\n- eval(": ["eval("],
    "when_text: #include": ["#include"],
    "when_text: !important": ["!important"],
    "when_text: @ts-ignore": ["@ts-ignore"],
    "when_text: color: #fff": ["color: #fff"],
    "when_text: >\n  import mock": ["import mock"],
    "when_text: null": [],
}
FINDINGS = {
    "when_command: npm\naction: deny": "not one of note, pause, block",
    "action: block": "no trigger",
    "when-command: npm": "Did you mean `when_command`?",
    "when_path: gen/**\nwhen_txet: a": "Did you mean `when_text`?",
    "when_command:\n  npm: install": "not text",
    "when_command: curl * | sh": "more than one command",
    "when_path: /home/ada/shop/gen/**": "absolute path",
    "when_command: npm\nproject:": "names no project",
    "when_command: npm install, yarn add": "write a list",
    "when_command: npm\nwhen_command: yarn": "twice",
    "when_text: x = 1 # noqa": "is a comment",
    "when_path: *.lock": "Put it in quotes",
    "when_command: '*'": "nearly everything",
    "when_path: '**/*'": "nearly everything",
    "when_text: e": "nearly everything",
    "when_command: git": "12 of the latest 12",
    "when_path: '**'\nwhen_text: unittest.mock": "",
    "when_command: grep 'a|b'": "",
    "when_command: npm\nproject:\nscope: Global": "",
    "when_command: npm\nActon: block": "Did you mean that by `acton`?",
    "when_command: make gen\nwhen_path: out/**": "only where the same line writes to `out/**`",
    "when_command: npm\nstatus: rejected": "whatever its status",
    "action: Call the bank\nwhen: Monday": "",
}


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_rule_is_read_as_it_was_meant(start, line_end):
    for typed, meant in TYPED.items():
        text = f"{start}---\nproject: shop\n{typed}\n---\n# A rule\n".replace("\n", line_end)
        page = page_from_bytes("2_knowledges/rule.md", text.encode())
        triggers = rule_page.triggers_of(page)

        assert (triggers.commands + triggers.paths + triggers.texts, rule_page.faults(page)) == (meant, []), typed


def test_lint_names_what_is_wrong_with_a_rule(home, akw):
    calls = [Entry(event.COMMAND, f"git show {at}", f"c{at}") for at in range(12)]
    send(home, "one", event.RECORD, Entry(event.PROMPT, "Look back"), *calls)
    for at, typed in enumerate(FINDINGS):
        folder = "2_knowledges" if at % 2 else "1_drafts/2_knowledges"
        home.write(f"{folder}/r{at}.md", f"---\nproject: shop\n{typed}\n---\n# Rule {at}\n")

    found = [each for each in home.json("lint", code=1) if each["rule"].endswith("rule")]

    for at, (typed, words) in enumerate(FINDINGS.items()):
        said = " ".join(each["message"] for each in found if each["path"].endswith(f"/r{at}.md"))
        assert words in said if words else not said, typed
