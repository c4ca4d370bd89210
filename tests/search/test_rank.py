import pytest
from search_pages import found_names, write_birds, write_note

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


@pytest.fixture
def birds(home, akw):
    write_birds(home)


@pytest.mark.parametrize(("words", "right", "near"), CASES)
def test_code_and_other_scripts_find_the_right_page_first(home, akw, words, right, near):
    for name, text in (("x1", near), ("x2", right), ("x3", near)):
        write_note(home, name, text)

    assert found_names(home, words)[0] == "x2"


def test_of_equal_pages_curated_and_then_this_projects_come_first(home, akw):
    for number in range(60):
        home.write(f"1_drafts/2_notes/n{number}.md", "---\nproject: mall\n---\nA heron.")
    home.write("1_drafts/2_notes/own.md", "---\nproject: shop\n---\nA heron.")
    home.write("2_knowledges/curated.md", "---\nproject: mall\n---\nA heron.")

    assert found_names(home, "heron")[:2] == ["curated", "own"]


def test_a_date_is_a_hint(home, birds):
    assert found_names(home, "pool in July 2024")[0] == "pump"
    assert len(found_names(home, "pool on 2019-01-01")) == 3


@pytest.mark.parametrize("word", ["herno", "hero", "heronn"])
def test_a_word_with_no_match_falls_back_and_says_so(akw, birds, word):
    result = akw("search", word)

    assert "heron.md" in result.stdout
    assert f'No page has "{word}", so this looked for heron.' in result.stderr


def test_explain_names_the_terms_and_boosts(home, akw, birds):
    shown = akw("search", "raven", "--explain").stdout

    assert "× 1.10 curated" in shown
    assert "raven (weight" in shown
    assert "why" not in home.json("search", "raven")[0]
