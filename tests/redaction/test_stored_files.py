"""No secret that a session shows reaches a file in the data folder."""

import sqlite3

import pytest

from akw.capture import privacy
from akw.redaction.patterns import PATTERNS

EXAMPLES = ["".join(pattern.example) for pattern in PATTERNS]
EXAMPLES += ['{"password": "correct horse battery"}', "send Basic c2hvcDpodW50ZXIyMg==", "| pw | Zq7Lm2!x9 |"]
TELLTALES = ("Zq7Lm2", "correct horse", "c2hvcDpodW50")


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
