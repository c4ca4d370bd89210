import pytest
from proposals import promoted, propose

from akw.base.locations import Locations
from akw.review import inbox
from akw.workspace import Workspace

pytestmark = pytest.mark.usefixtures("akw")


def test_review_offers_only_this_projects_knowledge_to_merge_into(home):
    ours = promoted(home, "A refund task needs a ticket number")
    home.write("2_knowledges/theirs.md", "---\nproject: blog\n---\nReview each task and plan")
    propose(home, "A coordinator must review the plan and each task")

    with Workspace(Locations.find()) as space:
        assert [each.path for each in inbox.detail(space, inbox.items(space)[0]).related] == [ours]
