import pytest


@pytest.mark.parametrize(("damage", "at_least"), [("header", 0), ("page", 20), ("cut", 1)])
def test_doctor_mends_a_corrupt_journal(home, akw, damage, at_least):
    akw("group", "start")
    for number in range(30):
        akw("group", "prompt", stdin=f'{{"prompt": "heron{number} {"word " * 300}"}}')
    akw("group", "end")
    draft, data = home.draft(), (journal := home.data / "db/journal.db").read_bytes()
    at = data.index(b"heron15") // 4096 * 4096
    journal.write_bytes(
        {"header": b"junk" * 99, "page": data[:at] + b"\xff" * 4096 + data[at + 4096 :], "cut": data[:at]}[damage]
    )
    home.converse("while it was broken", session_id="during")

    assert "aside" in akw("doctor", "--fix").stderr
    home.converse("afterwards", session_id="after")
    assert home.json("status")["turns"] >= at_least + 1
    assert draft in [path.read_text() for path in home.drafts()]
    assert len(home.found("afterwards")) == 1


def test_a_journal_that_lost_only_its_header_keeps_every_turn(home, akw):
    home.session().turn("about the heron")
    with (home.data / "db/journal.db").open("r+b") as file:
        file.write(bytes(100))

    assert "saved 1 turn" in akw("doctor", "--fix").stderr
    assert len(home.found("heron")) == 1
