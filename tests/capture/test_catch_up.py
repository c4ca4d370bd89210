import json


def test_a_session_that_never_ended_is_searched_and_briefed(home):
    session = home.session()
    for bird in ("wren", "robin", "finch"):
        session.turn(f"Tell me about the {bird}", f"The {bird} is small.")

    assert "did not end" in home.session("next").start()
    assert [len(home.found(bird)) for bird in ("wren", "robin", "finch")] == [1, 1, 1]


def test_a_reader_that_cannot_write_still_finds_a_session_that_never_ended(home):
    home.session().turn("Tell me about the wren")

    ran = home.run("search", "wren", "--json", prefix=home.read_only())

    assert [hit["session_id"] for hit in json.loads(ran.stdout)] == ["session-1"]
    assert home.drafts() == []
