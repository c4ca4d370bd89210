import json
import subprocess
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import git

from akw.base import dates
from akw.search import query

# A query, the text that it must find first, and a text that is nearly it.
CASES = [
    ("E0502", "The compiler reports E0502 here.", "The compiler reports E0499 here."),
    ("3.12.1", "We run Python 3.12.1 now.", "We run Python 3.12.2 now, on 1 of 3."),
    ("C++", "Built with C++ today.", "Built with C and C# today."),
    ("C#", "Built with C# today.", "Built with C and C++ today."),
    ("k8s", "It runs on k8s.", "It runs on k3s."),
    ("Go", "Written in Go, mostly.", "Going on, mostly written."),
    ("multi-agent", "A multi-agent setup.", "An agent with a multi setup."),
    ("CLAUDE.md", "Read CLAUDE.md first.", "Claude reads README.md first."),
    ("what's", "So what's new?", "Nothing is new."),
    ("--no-verify", "Never pass --no-verify to it.", "There is no need to verify it."),
    ("atomic_write_json", "Call atomic_write_json here.", "An atomic write of JSON here."),
    ("user by id", "Call getUserById here.", "Call getUserName here."),
    ("getUserById", "Call getUserById here.", "Get the user by id here."),
    ("user", "One user is here.", "One userName is here."),
    ("用户", "重跑gen-itgc后用户身份已验证", "重跑任务"),
    ("用户身份", "重跑gen-itgc后用户身份已验证", "用户已登录"),
    ("itgc", "重跑gen-itgc后用户身份已验证", "重跑任务"),
    ("cafe", "Meet at the café.", "Meet at the cave."),
    ("deploying", "We deployed it.", "We destroyed it."),
    ("src/app/main.py", "See src/app/main.py for it.", "See src/lib/main.py for it."),
]


def note(home, name, text, head=""):
    home.write(f"2_knowledges/{name}.md", f"---\n{head}\n---\n{text}\n" if head else f"# Note\n\n{text}\n")


def names(home, *arguments):
    return [path.rpartition("/")[2][:-3] for path in home.found(*arguments)]


@pytest.mark.parametrize(("words", "right", "near"), CASES)
def test_code_and_other_scripts_find_the_right_page_first(home, akw, words, right, near):
    for name, text in (("x1", near), ("x2", right), ("x3", near)):
        note(home, name, text)

    assert names(home, words)[0] == "x2"


@given(st.text(st.sampled_from("ab -\"[]:#'\\%_*(用é\0") | st.characters(), max_size=30) | st.just('tag:" [a:'))
def test_any_text_is_a_query(text):
    assert all(word.terms for word in query.parse(text).words)


@pytest.fixture
def birds(home, akw):
    note(
        home, "heron", "A grey heron stands in the pool.", "tags: [bird/wading]\nstatus: in progress\ndate: 2025-03-10"
    )
    note(home, "raven", "A raven, grey with dust, by the pool. #bird", "project: zoo\ndate: 2026-01-31")
    note(home, "deep/pump", "The pool's pump: heron grey. Use -p 80.", "status: done\ndate: 2024-07-01")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (['"grey heron"'], {"heron"}),
        (['pool -"grey heron"'], {"raven", "pump"}),
        (["pool -heron"], {"raven"}),
        (["pool", "-heron"], {"raven"}),
        (["pool", "-tank", "-heron"], {"raven"}),
        (["-p"], {"pump"}),
        (["pool tag:bird"], {"heron", "raven"}),
        (["tag:#bird/wading"], {"heron"}),
        (["pool -tag:bird"], {"pump"}),
        (["pool path:DEEP/"], {"pump"}),
        (["[status:in progress]"], {"heron"}),
        (["pool [status:]"], {"heron", "pump"}),
        (["pool [status:don]"], set()),
        (["pool [it's:(]", "tag:'"], set()),
        (["pool", "--project", "Zoo"], {"raven"}),
        (["pool", "--since", "2025", "--until=2026-01"], {"heron", "raven"}),
    ],
)
def test_operators_and_filters(home, birds, arguments, expected):
    assert set(names(home, *arguments)) == expected


def test_an_option_after_two_dashes_is_a_word(home, akw):
    note(home, "flag", "Pass --limit to it.")

    assert "flag.md" in akw("search", "--", "--limit", "-heron").stdout


def test_sessions_are_found_by_agent_and_by_changed_file(home):
    session = home.session()
    session.prompt("Mend the pool")
    session.tool("Edit", file_path=str(home.project / "src/pool.py"))
    session.end()
    home.converse("Talk about the pool", session_id="other")

    for file in ("src/pool.py", "pool.py", "./src", home.project / "src/pool.py"):
        assert [hit["title"] for hit in home.json("search", "--file", file)] == ["Mend the pool"]
    assert home.found("--file", "ool.py") == home.found("pool", "--agent", "codex") == []
    assert len(home.found("pool", "--agent", "claude")) == 2


@pytest.mark.parametrize("word", ["herno", "hero", "heronn"])
def test_a_word_with_no_match_falls_back_and_says_so(akw, birds, word):
    result = akw("search", word)

    assert "heron.md" in result.stdout
    assert f'No page has "{word}", so this looked for heron.' in result.stderr


def test_of_equal_pages_curated_and_then_this_projects_come_first(home, akw):
    for number in range(60):
        home.write(f"1_drafts/2_notes/n{number}.md", "---\nproject: mall\n---\nA heron.")
    home.write("1_drafts/2_notes/own.md", "---\nproject: shop\n---\nA heron.")
    home.write("2_knowledges/curated.md", "---\nproject: mall\n---\nA heron.")

    assert names(home, "heron")[:2] == ["curated", "own"]


def test_a_date_is_a_hint(home, birds):
    assert names(home, "pool in July 2024")[0] == "pump"
    assert len(names(home, "pool on 2019-01-01")) == 3


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what broke last March", "2026-03-01", "2026-03-31"),
        ("last December", "2025-12-01", "2025-12-31"),
        ("on the 4th of May, 2023", "2023-05-04", "2023-05-04"),
        ("yesterday", "2026-12-24", "2026-12-24"),
        ("last week", "2026-12-14", "2026-12-20"),
    ],
)
def test_periods(text, first, last):
    assert dates.periods_in(text, date(2026, 12, 25)) == [(date.fromisoformat(first), date.fromisoformat(last))]
    assert dates.periods_in("it may march on 31 February 2026", date(2026, 12, 25)) == []


def test_a_hit_points_to_its_turn(home):
    session = home.session()
    for number in range(5):
        session.turn(f"Question {number}", "The kestrel hovers." if number == 3 else "Nothing.")
    (hit,) = home.json("search", "kestrel")

    assert (hit["turn"], hit["matched"]) == (4, ["kestrel"])
    assert "kestrel" in home.akw("memory", "read", hit["path"], "--lines", hit["line"]).stdout


def test_batch_answers_every_line(akw, birds):
    lines = akw("search", "--batch", "--limit", 1, stdin="raven\n\nzzzz\npump").stdout.splitlines()

    assert [len(json.loads(line)) for line in lines] == [1, 0, 0, 1]


def test_explain_names_the_terms_and_boosts(home, akw, birds):
    shown = akw("search", "raven", "--explain").stdout

    assert "× 1.10 curated" in shown
    assert "raven (weight" in shown
    assert "why" not in home.json("search", "raven")[0]


def test_open_hands_the_top_hit_to_obsidian(home, birds):
    opener = home.root / "tmp/xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" > {home.root}/opened\n')
    opener.chmod(0o755)

    home.akw("search", "raven", "--open", env={"PATH": str(opener.parent)})

    assert (home.root / "opened").read_text().startswith("obsidian://open?path=%2F")
    assert (home.root / "opened").read_text().endswith("raven.md\n")


def test_a_git_checkout_shows_at_once(home, birds):
    git(home.vault, "init", "-q", "-b", "main")
    git(home.vault, "add", ".")
    git(home.vault, "commit", "-qm", "Birds")
    note(home, "raven", "A jackdaw.")
    assert names(home, "jackdaw") == ["raven"]
    git(home.vault, "checkout", ".")

    assert (names(home, "jackdaw"), names(home, "dust")) == ([], ["raven"])


def test_an_index_of_another_format_is_replaced(home, birds):
    home.found("pool")
    (part,) = (home.data / "index").glob("*.duckdb")
    old = part.rename(part.with_name("old.v0.duckdb"))

    assert len(home.found("pool")) == 3
    assert not old.exists()


def test_sixteen_searches_during_edits_and_a_rebuild(home, birds):
    for number in range(1100):  # Enough for other processes to share the reading.
        note(home, f"many/{number}", f"Filler {number}.")
    searches = [home.start("search", "raven", "--json") for _ in range(16)]
    rebuild = home.start("reindex", "--force", stdout=subprocess.DEVNULL)
    number = 0
    while rebuild.poll() is None:
        note(home, f"many/{(number := number + 1) % 20}", f"Edit {number}.")
        home.run("status")

    for search in searches:
        out, err = search.communicate(timeout=120)
        assert (err, [hit["path"] for hit in json.loads(out)]) == (b"", ["2_knowledges/raven.md"])
    assert rebuild.communicate()[1] == b""
    assert len(home.found("filler edit", "--limit", 0)) == 1100
