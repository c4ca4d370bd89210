"""Personal pages in a team's sync, and links to what is not shared."""

from machines import PAGE, edit
from support import git

MARK = "---\npersonal: true\n"
GERMAN = "2_knowledges/german.md"
SKILL = "3_intelligences/skills/general/mine"


def on_remote(remote):
    return git(remote, "ls-tree", "-r", "--name-only", "trunk").split("\n")


def broken_links(machine, code=0):
    findings = machine.akw("lint", code=code).stdout.splitlines()
    return [line.split()[-2] for line in findings if "broken-link" in line]


def test_personal_pages_stay_here_until_they_are_unmarked(pair, remote):
    a, b = pair
    staying = {
        GERMAN: f'{MARK}supersedes: "[[2_knowledges/page]]"\n---\nAnswer in German.\n',
        "2_knowledges/broken.md": "---\ntitle: a: b\npersonal: yes\n---\nMine.\n",
        "1_drafts/2_knowledges/waiting.md": f"{MARK}---\nMine.\n",
        "1_drafts/_archived/merged/old.md": '---\nmerged_into: "[[2_knowledges/german]]"\n---\nMine.\n',
        f"{SKILL}/SKILL.md": '---\nname: mine\ndescription: Mine\nmetadata: {personal: "true"}\n---\nMine.\n',
        f"{SKILL}/scripts/run.sh": "true\n",
        "1_drafts/sessions/talk.md": "Talk.\n",
    }
    for path, text in staying.items():
        a.write(path, text)
    edit(a, "tags", 'superseded_by: "[[2_knowledges/german]]"\ntags')
    a.write("2_knowledges/links.md", "[[german]] [[1_drafts/sessions/talk#^turn-1]] [[1_drafts/sessions/none]]\n")
    a.write("2_knowledges/late.md", "---\ntags: [b]\n---\nShared at first.\n")
    shared = ["2_knowledges/late.md", "2_knowledges/links.md"]
    assert a.json("sync", "--dry-run")["pushed"] == a.json("sync")["pushed"] == shared
    b.akw("sync")
    assert "superseded_by" not in b.read(PAGE)
    assert broken_links(b) == ["1_drafts/sessions/none."]
    (a.vault / "1_drafts/sessions/talk.md").unlink()
    assert broken_links(a, code=1) == ["1_drafts/sessions/none.", "1_drafts/sessions/talk."]

    edit(a, "---\ntags", f"{MARK}tags", "2_knowledges/late.md")
    edit(b, "Shared", "Edited", "2_knowledges/late.md")
    b.write(GERMAN, "German grammar.\n")
    b.write(f"{SKILL}/SKILL.md", "---\nname: mine\ndescription: Ours\n---\nOurs.\n")
    b.akw("sync")
    assert "history still has" in a.akw("sync").stdout
    b.akw("sync")
    assert "Edited" in a.read("2_knowledges/late.md")
    assert not (b.vault / "2_knowledges/late.md").exists()
    assert a.read(GERMAN) == b.read(GERMAN) == "German grammar.\n"
    assert "name: mine-personal" in a.read(f"{SKILL}-personal/SKILL.md")
    assert not [path for path in on_remote(remote) if "personal" in path or "run.sh" in path]

    edit(a, "personal: true\n", "", "2_knowledges/german-personal.md")
    a.write("2_knowledges/late.md", "---\ntags: [b]\n---\nEdited at first.\n")  # As it was once shared.
    unmarked = ["1_drafts/_archived/merged/old.md", "2_knowledges/german-personal.md", "2_knowledges/late.md"]
    assert a.json("sync", "--keep-pages")["pushed"] == unmarked


def test_a_personal_page_on_the_remote_is_taken_only_by_choice(pair, remote):
    a, b = pair
    a.write(GERMAN, f"{MARK}---\nAnswer in German.\n")
    edit(a, "---\ntags", f"{MARK}tags")
    assert "Personal pages are shared too" in a.akw("sync", "--personal").stderr

    assert "add --personal" in b.akw("sync").stderr
    assert b.json("sync")["pushed"] == []
    assert not (b.vault / GERMAN).exists()
    assert not (b.vault / PAGE).exists()
    assert b.json("sync", "--personal")["pulled"] == [GERMAN, PAGE]

    assert a.json("sync", "--no-personal")["withdrawn"] == [GERMAN, PAGE]
    assert b.json("sync", "--no-personal")["pulled"] == []


def test_a_skill_leaves_the_remote_with_its_source(pair, remote):
    a, b = pair
    a.write("2_knowledges/deploy.md", "---\ntags: [a]\n---\nDeploy through staging.\n")
    skill = a.json("skill", "create", "deploy", "--from", "deploy", "--description", "Use when deploying.")["path"]
    a.akw("sync")
    b.akw("sync")
    assert skill in on_remote(remote)

    edit(a, "---\ntags", f"{MARK}tags", "2_knowledges/deploy.md")
    assert skill in a.akw("sync").stdout
    b.akw("sync")
    a.akw("sync")

    assert [skill in on_remote(remote), (b.vault / skill).exists(), (a.vault / skill).exists()] == [False, False, True]
