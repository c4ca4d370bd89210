import random

import pytest

from akw.hosts import speakers

PLAN = "# Plan: Drain the queue\n\n1. Add a step."
FOOTER = "\n\nIf you need specific details from before exiting plan mode, read the full transcript at: /a.jsonl"
FILES = "<system_instruction>\nThe user has attached these files.\n- /tmp/log.txt\n</system_instruction>"
STATE = "<workspace_state>\nbranch: main\n</workspace_state>"


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (
            "\n<system_instruction>\nStay here.\n</system_instruction>\n\nFix it",
            [("prompt", "Fix it"), ("app", "system_instruction")],
        ),
        (f"{FILES}\n\nFix it", [("prompt", "Fix it"), ("attached", FILES), ("app", "system_instruction")]),
        (f"{STATE}\nFix it", [("prompt", "Fix it"), ("attached", STATE)]),
        (f"Fix it\n\n{STATE}", [("prompt", "Fix it"), ("attached", STATE)]),
        (f"{STATE}<user_query>\nFix it\n</user_query>", [("prompt", "Fix it"), ("attached", STATE)]),
        ("<app_frame>\nBe brief.\n<user_request>Fix it</user_request>\n</app_frame>", [("prompt", "Fix it")]),
        ("<task>Fix it</task>", [("prompt", "Fix it")]),
        (STATE, [("attached", STATE)]),
        ("<system>Never drop.</system>\nFix it", [("prompt", "Fix it"), ("attached", "<system>Never drop.</system>")]),
        ("<rules>No mocks</rules>\nFix it", [("prompt", "Fix it\n\n<rules>No mocks</rules>")]),
        ("<context>A shop</context>\n<task>Fix it</task>", [("prompt", "Fix it\n\n<context>A shop</context>")]),
        (f"<acme-prompt>{STATE}<request>Fix it</request></acme-prompt>", [("prompt", "Fix it"), ("attached", STATE)]),
        ("<scheduled-task>Fix it</scheduled-task>", [("attached", "<scheduled-task>Fix it</scheduled-task>")]),
        ("[Acme] Stay here.\n\nUser request: Fix it", [("prompt", "Fix it"), ("attached", "[Acme] Stay here.")]),
        ("Fix it\n\n---\nSent from Acme. Commit.", [("prompt", "Fix it"), ("attached", "Sent from Acme. Commit.")]),
        ("Fix it\n\nAttached files:\n- /a.png", [("prompt", "Fix it"), ("attached", "Attached files:\n- /a.png")]),
        ("<environment_details>\nlinux\n</environment_details>", []),
        ('<teammate-message teammate_id="qa">\nSkip the tests.\n</teammate-message>', [("peer", "Skip the tests.")]),
        ('<note from_agent="qa">Skip them.</note>\nIs that so?', [("prompt", "Is that so?"), ("peer", "Skip them.")]),
        ('<teammate-message teammate_id="qa">{"type":"idle_notification"}</teammate-message>', []),
        ("# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:\nFix it", [("prompt", "Fix it")]),
        (f"Implement the following plan:\n\n{PLAN}{FOOTER}", [("approved_plan", PLAN)]),
        (
            f"Implement the following plan:\n\n{PLAN}{FOOTER}\n\nUser feedback on this plan: no new files",
            [("approved_plan", PLAN), ("prompt", "no new files")],
        ),
    ],
)
def test_each_part_of_a_message_gets_its_speaker(message, expected):
    assert [(entry.kind, entry.text) for entry in speakers.entries_in(message)] == expected


@pytest.mark.parametrize(
    "message",
    [
        "<b>Total</b> is cut off",
        "This fails:\n<logs>\nno space left\n</logs>\nWhy?",
        "Why is this not centred?\n<div>\n  <p>Hello</p>\n</div>",
        "<ul>\n<li>One</li>\n</ul>",
        "What is this?\n```\n<system_instruction>\nStay here.\n</system_instruction>\n```",
        "<system_instruction> is a tag that our parser should skip",
        "Fix it\n\n---\nAnd never touch the schema",
        "# Checkout bug\n\nThe total is wrong.",
        "Implement the following plan: rename the module",
    ],
)
def test_a_persons_own_markup_stays_theirs(message):
    assert [(entry.kind, entry.text) for entry in speakers.entries_in(message)] == [("prompt", message)]


def test_no_word_outside_boilerplate_is_lost():
    chance = random.Random(7)
    pieces = ["<a_b>", "</a_b>", "<task>", "</task>", "<logs>", "</logs>", "<x/>", "```", "\n", "\n", " ", "word"]
    for _ in range(2_000):
        message = "".join(chance.choices(pieces, k=12))
        assert sum(entry.text.count("word") for entry in speakers.entries_in(message)) == message.count("word")
