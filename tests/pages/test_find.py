import pytest
from proposals import promoted

pytestmark = pytest.mark.usefixtures("akw")


def test_a_page_can_be_named_as_a_link_names_it_and_a_near_miss_is_suggested(home):
    path = promoted(home)

    assert home.json("memory", "read", "drain-the-queue-before-a-deploy")["path"] == path
    assert f"Did you mean {path}?" in home.akw("links", "drain-the", code=1).stderr
