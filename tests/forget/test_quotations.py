import pytest
from proposals import RULE, propose

pytestmark = pytest.mark.usefixtures("akw")


def test_forgetting_a_session_takes_its_quotations_out_of_proposals(home):
    for name in ("kestrel", "heron"):
        home.converse(f"Always drain the queue, said the {name}", session_id=f"session-{name}")
        propose(home, RULE, "--quote", f"said the {name}")
    propose(home, "A kestrel spoke", "--quote", "said the kestrel")

    home.akw("forget", "--session", "session-kestrel", "--yes")

    assert home.files_holding("kestrel") == []
    assert [(item["seen"], item["evidence"]) for item in home.json("review")] == [(1, "user")]
