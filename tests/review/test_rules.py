"""Making rules with `remember` and `propose`, and deciding on them."""

import pytest
from recording import say, send
from rule_calls import Caller, write_rule
from support import AGENT, properties

import akw as library
from akw.hosts import event
from akw.hosts.event import Entry

pytestmark = pytest.mark.usefixtures("akw")

CLAIM = "Use pnpm for every install"
BLOCK = ("--when-command", "npm install", "--action", "block")


def acting(home):
    rules = home.json("rules", "--all-projects")
    return [(rule["when_command"], rule["action"]) for rule in rules if not rule["inactive"]]


def test_values_survive_exactly(home):
    texts = ["# noqa", "a: b", " any ", "null", "[x]", "'q\"", "one\ntwo", "!important"]
    with library.open(home.data, folder=home.project, as_curator=True) as memory:
        memory.remember(CLAIM, when_path="**/*.lock", when_text=texts, action="pause")
        memory.remember("Drain the queue first", when_text="~")
        several, one = memory.rules()

    assert (several.when_path, several.when_text, several.action) == (["**/*.lock"], texts, "pause")
    assert one.when_text == ["~"]


def test_a_rule_that_could_not_act_is_refused(home):
    for options, words in (
        (["--action", "block"], "needs a trigger"),
        (["--when-text", " "], "is empty"),
        (["--when-command", "cd web && npm install"], "more than one command"),
    ):
        for command in ("remember", "propose"):
            assert words in home.akw(command, CLAIM, *options, code=1).stderr
    draft = home.write("1_drafts/2_knowledges/pnpm.md", "---\nwhen_command: npm\n---\n# Use pnpm\n")

    assert "names no project" in home.akw("promote", "1_drafts/2_knowledges/pnpm.md", code=1).stderr
    assert draft.exists()


def test_remember_shows_past_matches_and_keeps_them_off_the_page(home):
    commands = ["npm install left-pad", "echo 'npm install'", "pnpm install", "npm install left-pad"]
    calls = [Entry(event.COMMAND, command, f"c{at}") for at, command in enumerate(commands)]
    calls += [Entry(event.FILE, str(home.project / path), path) for path in ("gen/api.py", "src/gen.py")]
    send(home, "one", event.RECORD, Entry(event.PROMPT, "Set it up"), *calls)

    done = home.json("remember", CLAIM, *BLOCK)
    path = home.akw("remember", "The generator owns its folder", "--when-path", "gen/**").stdout
    text = home.json("remember", "Patch with monkeypatch", "--when-text", "unittest.mock")["rule"]

    assert (done["rule"]["matched"], done["rule"]["total"], done["rule"]["examples"]) == (2, 4, commands[:1])
    assert "left-pad" not in home.read(done["path"])
    assert "1 of 2 past edits in this project.\n  gen/api.py" in path
    assert text["matched"] is None
    assert "cannot be counted" in text["summary"]


def test_the_curator_gives_a_known_claim_its_rule_and_spreads_none(home):
    path = home.json("remember", CLAIM)["path"]
    updated = home.json("remember", CLAIM, *BLOCK, "--personal")
    changed = home.akw("remember", CLAIM, "--when-command", "npm i")

    assert (updated["outcome"], updated["path"]) == ("updated", path)
    assert properties(home.read(path))["personal"] is True
    assert "earlier rule, which blocks running `npm install`" in changed.stderr
    assert acting(home) == [(["npm i"], "block")]

    everywhere = home.json("remember", "Answer me in German", "--global", "--personal")["path"]
    assert home.json("remember", "Answer me in German", "--when-path", "docs/**")["path"] != everywhere
    assert properties(home.read(everywhere)).items() >= {"scope": "global", "personal": True}.items()


def test_an_agents_rule_waits_on_a_page_of_its_own(home):
    waiting = home.json("propose", CLAIM)["path"]
    before = home.read(waiting)
    proposed = home.json("remember", CLAIM, *BLOCK, env=AGENT)["path"]

    assert home.read(waiting) == before
    assert home.json("propose", CLAIM, *BLOCK)["path"] == proposed
    assert "Rule (block): it blocks running `npm install`." in home.akw("review").stdout

    home.akw("reject", proposed)
    curated = home.json("promote", waiting)["path"]
    assert home.json("propose", CLAIM, *BLOCK)["outcome"] == "rejected"
    again = home.json("remember", CLAIM, "--when-command", "npm ci", "--action", "block", env=AGENT)["path"]
    assert not acting(home)
    assert home.json("promote", again)["superseded"] == curated
    assert Caller(home).before("npm ci")


def test_remember_does_not_take_a_proposals_rule_unseen(home):
    secret = "ghp_" + "a1B2" * 9
    path = home.json("propose", CLAIM, "--when-command", f"deploy {secret}", env=AGENT)["path"]
    assert secret not in home.read(path)

    assert "That was left out" in home.akw("remember", CLAIM).stderr
    assert not acting(home)


def test_a_rule_does_not_ride_along_with_a_skill(home):
    folder = "1_drafts/3_intelligences/skills/ship"
    home.write(f"{folder}/SKILL.md", "---\nname: ship\ndescription: Ship it.\n---\n# Ship\n\nTag it.\n")
    write_rule(home, f"{folder}/references/more.md")

    assert "would go with it" in home.akw("promote", f"{folder}/SKILL.md", code=1).stderr


def test_merging_and_replacing_say_what_becomes_of_a_rule(home):
    page = home.json("remember", CLAIM, *BLOCK)["path"]
    everywhere = home.json("remember", "Keep commits small", "--global")["path"]
    yarn = home.json("propose", "Yarn is gone", "--when-command", "yarn", "--action", "block")["path"]
    note = home.json("propose", "Bundles are slow", "--when-command", "bundle")["path"]
    own = home.json("propose", "Greet me by name", "--personal")["path"]

    assert "holds in every project" in home.akw("promote", yarn, "--into", everywhere, code=1).stderr
    assert "cannot hold both" in home.akw("promote", note, "--into", page, code=1).stderr
    assert "is personal" in home.akw("promote", own, "--into", page, code=1).stderr
    home.akw("promote", yarn, "--into", page)
    assert acting(home) == [(["npm install", "yarn"], "block")]
    assert "That ends the rule of" in home.akw("promote", note, "--supersedes", page).stdout


def test_a_lesson_is_offered_a_rule_which_only_its_own_key_accepts(home, monkeypatch):
    say(home, "one", "From now on, never run `npm install` in this repo.", "Understood.", end=True)
    (item,) = home.json("review")
    assert (item["rule"], item["offer"]["when_command"], item["offer"]["action"]) == (None, ["npm install"], "block")

    def review(keys):
        monkeypatch.setattr("akw.cli.output.is_terminal", lambda: True)
        monkeypatch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda _: True, raising=False)
        shown = home.akw("review", stdin=keys).stdout
        monkeypatch.undo()
        rules = acting(home)
        (page,) = (home.vault / "2_knowledges").rglob("*npm*.md")
        is_personal = "personal" in properties(page.read_text())
        home.akw("memory", "undo")
        assert "It would have matched 0 of 0" in shown
        return rules, is_personal

    assert review("aq") == ([], False)
    assert review("oq") == ([], True)
    assert review("wq") == ([(["npm install"], "block")], False)
    assert review("cnpm\n\n\npause\nwq") == ([(["npm"], "pause")], False)


def test_the_list_says_when_a_proposal_would_end_a_rule(home):
    write_rule(home, "2_knowledges/pnpm.md")
    home.akw("propose", "Any installer will do", "--supersedes", "2_knowledges/pnpm.md", env=AGENT)

    assert "ends the rule of 2_knowledges/pnpm.md, which blocks" in home.akw("review").stdout
