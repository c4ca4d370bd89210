"""What a terminal of 80 columns is shown."""

import pytest
from support import AGENT
from terminal import on_80_columns

from akw.cli import line_wrap

NAME = "2026-03-16-fix-sqlite-write-contention-causing-a-crash-e64306.md"


@pytest.mark.parametrize(
    ("line", "folded"),
    [
        ("  > it met this on 2026-03-16 10:29", "  > it met this on\n    2026-03-16 10:29"),
        ("ok   then you run `akw doctor --fix`", "ok   then you run\n     `akw doctor --fix`"),
        ("  see notes/how-we-deploy-it.md", "  see\nnotes/how-we-deploy-it.md"),
        ("  see 1_drafts/sessions/shop/workers.md", "  see 1_drafts/sessions/\nshop/workers.md"),
        ("  [tag] notes/how-we-deploy.md", "  [tag]\nnotes/how-we-deploy.md"),
        ("run `akw install --host claude` now", "run `akw install --host\nclaude` now"),
        ("at http://127.0.0.1:8000/?token=abc", "at\nhttp://127.0.0.1:8000/?token=abc"),
        ("日本語の文章 は二倍の幅を 取る", "日本語の文章 は二倍の幅を\n取る"),
        ("\x1b[1mstyles take no room at all\x1b[0m", "\x1b[1mstyles take no room at\nall\x1b[0m"),
    ],
)
def test_a_line_is_folded_between_words_or_after_a_slash(line, folded):
    assert line_wrap.fold(line, 25) == folded


def test_a_person_gets_whole_names_and_commands_and_an_agent_whole_paths(home, akw):
    path = f"1_drafts/sessions/the-shop/{NAME}"
    home.write(path, f"# A heron\n\nIt is in {path} now.")
    home.converse("a heron", session_id="0b7c1f6e-52d1-4c3e-9a55-0f5f3f1c9d10")

    hits = on_80_columns(home, "search", "heron", cwd=home.folder)

    assert f"cd {home.project} &&\n            claude --resume 0b7c1f6e-" in hits
    assert max(len(line) for line in hits.splitlines() if "Resume:" not in line) <= 80
    assert NAME in hits
    assert NAME in on_80_columns(home, "memory", "read", path)
    assert path in on_80_columns(home, "search", "heron", env=AGENT)
