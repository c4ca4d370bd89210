import pytest
from proposals import RULE, promoted

pytestmark = pytest.mark.usefixtures("akw")


def test_archiving_keeps_evidence_links(home):
    home.converse("Always drain the queue")
    page = promoted(home, RULE, "--quote", "drain the queue")
    home.akw("archive", home.drafts()[0].relative_to(home.vault))

    assert home.json("lint") == []
    assert "_archived/sessions__" in home.json("links", page)["links"][0]["path"]
