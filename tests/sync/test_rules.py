"""A rule that a teammate wrote."""

from machines import sync
from rule_calls import NPM, WORDS, Caller, write_rule


def test_a_rule_is_announced_before_it_first_blocks(pair):
    home, other = pair
    agent = Caller(other)
    agent.prompt()
    write_rule(home, project=None, scope="global")
    home.akw("sync")

    assert f"New rule: Use pnpm ({NPM}) blocks running `npm install`." in other.akw("sync").stdout
    told = agent.prompt()
    assert "blocks running `npm install`" in told["systemMessage"]
    assert NPM in told["hookSpecificOutput"]["additionalContext"]
    assert (WORDS in agent.before(), agent.prompt()) == (True, {})

    write_rule(home, project=None, scope="global", words="Reworded.")
    assert sync(home, other)[1]["rules"] == []
    assert "Reworded." in agent.before()

    write_rule(home, project=None, scope="global", when_command="yarn")
    sync(home, other)
    assert agent.before("yarn") == ""  # It came in the middle of a turn.
    assert "New rule" in agent.after("yarn")
    assert WORDS in agent.before("yarn")
