import pytest
from proposals import RULE, propose
from recording import say

pytestmark = pytest.mark.usefixtures("akw")


def test_forgetting_a_session_takes_its_quotations_out_of_proposals(home):
    for name in ("kestrel", "heron"):
        home.converse(f"Always drain the queue, said the {name}", session_id=f"session-{name}")
        propose(home, RULE, "--quote", f"said the {name}")
    propose(home, "A kestrel spoke", "--quote", "said the kestrel")

    home.akw("forget", "--session", "session-kestrel", "--yes")

    assert home.files_holding("kestrel") == []
    assert [(item["seen"], item["evidence"]) for item in home.json("review")] == [(1, "user")]


@pytest.mark.parametrize("how", ["deleted", "promoted"])
def test_history_keeps_no_quotation_of_a_proposal_that_is_gone(home, how):
    say(home, "session-1", "Always drain the queue, said the kestrel", "Done.", end=True)
    propose(home, RULE, "--quote", "said the kestrel")
    (path,) = [item["path"] for item in home.json("review")]
    if how == "promoted":
        home.akw("promote", path)
    else:
        (home.vault / path).unlink()

    home.akw("forget", "--session", "session-1", "--yes")

    assert home.sql("SELECT page_path FROM edits WHERE tier = 'draft' AND instr(after, 'kestrel')") == []
    if how != "promoted":
        assert home.files_holding("kestrel") == []
