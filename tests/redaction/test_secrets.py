import contextlib
import re
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transcripts import claude_transcript

from akw.capture import privacy
from akw.redaction.patterns import PATTERNS
from akw.redaction.redact import redact

EXAMPLES = ["".join(pattern.example) for pattern in PATTERNS]
TELLTALES = ("Zq7Lm2", "correct horse", "c2hvcDpodW50")


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.kind)
def test_each_pattern_removes_its_example(pattern):
    redacted = redact(f"before\n{''.join(pattern.example)}\nafter")

    assert f"[REDACTED:{pattern.kind}]" in redacted
    assert not any(telltale.lower() in redacted.lower() for telltale in TELLTALES)
    assert (redacted[:7], redacted[-6:]) == ("before\n", "\nafter")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "refresh_token = get_refresh_token(user)",
        "token: Optional[str]",
        "sqlite:///data/app.db",
        "commit 83c9e23495f7884101fbe208ab1e56f06691139b on aws",
        "session token id 928bc47b-5f0e-4a3c-9d1e-0123456789ab",
        "password = os.environ['DB_PASSWORD']",
        "API_KEY=${API_KEY}",
        "connect(password=password, token=self.token)",
        "max_tokens: 4096",
        "the password is wrong",
        "my password is incorrect. The admin password is compromised.",
        "password hashing, password reset_token2, password argon2id, password SHA-256d, password views2.py",
        "the login is admin / staff-only",
        "Use Bearer authentication and Basic auth",
        "http://localhost:8000/users/@me",
        "pip install scikit-learn task-queue-with-a-very-long-name",
        'input("Password: ")',
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b</private> c", "a [private] c"),
        ("a <PRIVATE>b\n<private>c</private>d</Private> e", "a [private] e"),
        ("a <private>never closed", "a [private]"),
        ("the `<private>` tag hides text", "the `<private>` tag hides text"),
    ],
)
def test_private_parts_are_removed(text, expected):
    assert redact(text) == expected


@given(st.text(max_size=30), st.sampled_from(EXAMPLES), st.text(max_size=30), st.sampled_from(" \n\t"))
def test_a_secret_is_removed_wherever_it_stands(before, example, after, gap):
    assert "Zq7Lm2" not in redact(before + gap + example + gap + after)


def test_no_secret_reaches_any_file(home):
    text = "\n".join([*EXAMPLES, "<private>Zq7Lm2 is my cat</private>"])
    session = home.session()
    session.prompt(EXAMPLES[3] + " is the title\n" + text)
    session.tool("Bash", command=text)
    session.tool("Write", file_path=f"/tmp/{EXAMPLES[3]}")
    holder = sqlite3.connect(home.data / "db/journal.db")  # An open connection keeps the WAL, and its lock spools.
    holder.execute("BEGIN IMMEDIATE")
    session.reply(text)
    session.send(EXAMPLES[3])
    assert list((home.data / "db/spool").iterdir())
    assert [home.files_holding(telltale) for telltale in TELLTALES] == [[], [], []]
    holder.close()
    holder = sqlite3.connect(home.data / "db/journal.db")
    holder.execute("SELECT 1 FROM turns").fetchall()
    session.send("PostCompact", compact_summary=text)
    home.akw("group", "summary", "--content", text, env=session.shell)
    session.end()

    assert home.found("title")
    assert (home.data / "db/journal.db-wal").stat().st_size
    assert [home.files_holding(telltale) for telltale in TELLTALES] == [[], [], []]
    assert not any("zq7lm2" in path.name.lower() for path in home.data.rglob("*"))
    holder.close()


@pytest.mark.parametrize(
    ("kind", "limit"), [("reply", privacy.MAX_MESSAGE_CHARS), ("command", privacy.MAX_COMMAND_CHARS)]
)
def test_a_secret_across_a_length_limit_leaves_no_half(kind, limit):
    kept = privacy.scrub_text(kind, "x" * (limit - 15) + " " + EXAMPLES[3] + " y" * 100)

    assert "Zq7" not in kept
    assert kept.endswith("more characters were not kept]")


@pytest.mark.parametrize(
    "text",
    [
        "Connected using password Zq7Lm2xw9Lk.",
        "I logged in with password `Zq7Lm2!P2xw9`",
        "my db password is zqlmcorrecthorse, thanks",
        "login: etl / Zq7Lm2Winter!",
    ],
)
def test_a_password_in_a_sentence_is_removed(text):
    assert not re.search("Zq7Lm2|zqlm", redact(text))


def test_a_secret_that_was_shown_goes_from_the_rest_of_its_session(home):
    said = [
        "the db password is Zq7Lm2xw9Lk and the user postgres://postgres:postgres@db",
        "(Zq7Lm2xw9Lk) suits postgres",
    ]
    session = home.session()
    session.prompt(said[0])
    session.tool("Bash", command="login Zq7Lm2xw9Lk")
    home.akw("propose", "Zq7Lm2xw9Lk opens it", env=session.shell)
    home.akw("memory", "create", "--path", "1_drafts/a.md", "--title", "A", "--content", said[1], env=session.shell)
    with contextlib.closing(sqlite3.connect(home.data / "db/journal.db")) as holder:
        holder.execute("BEGIN IMMEDIATE")
        session.reply(said[1])
        home.session("spooled").turn(*said)
        assert home.files_holding("Zq7Lm2") == []
    claude_transcript(home, "imported", *said)
    home.akw("import")

    assert len(home.found("suits postgres")) == 4
    assert home.files_holding("Zq7Lm2") == []


def test_a_secret_goes_whole_and_in_the_forms_and_commands_that_follow(home):
    home.converse("DB_PASSWORD=Summer2024&Zq7Lm2mZp6 and DEBUG=1", session_id="first")
    session = home.session()
    session.turn("Use postgres://bob:Zq7Lm2%40Two99@db/x", "I tried Zq7Lm2@Two99 there.")

    home.akw("propose", "Staging takes Zq7Lm2@Two99", "--session", session.id)
    home.akw("plan", "create", "--title", "Rotate Zq7Lm2@Two99", env={"AKW_GROUP_ID": session.id})

    assert home.files_holding("Zq7Lm2") == []
