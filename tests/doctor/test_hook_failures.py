from akw.base.locations import Locations
from akw.doctor import hook_failures
from akw.workspace import Workspace


def test_failures_are_listed_until_they_are_dismissed(home, akw):
    home.run("hook", "claude", stdin="{broken")

    with Workspace(Locations.find()) as space:
        assert [failure.error for failure in hook_failures.recent(space)] == ["The input was not valid JSON."]
        hook_failures.dismiss(space)
        assert hook_failures.recent(space) == []
