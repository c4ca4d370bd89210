import contextlib
import sqlite3

from transcripts import claude_transcript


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
