def test_the_starter_vault_is_clean(home, akw):
    assert akw("lint").stdout == "No faults found.\n"


def test_each_fault_is_named_with_its_file_and_line(home, akw):
    for path, text in {
        "2_knowledges/a.md": "---\naliases: [Other]\n---\n# A\n[[b]] [[Other]]\n[[b#Nope]] [[b#^one]]\n",
        "2_knowledges/b.md": "# B\n\nDrain the queue before a deploy. ^one\n",
        "2_knowledges/c.md": "# C\n\nAlways drain queues before deploying.\n",
        "1_drafts/2_notes/yaml.md": "---\nsummary: a: b\ndate: soon\n---\n\npassword = 'hunter2hunter2A1'\n",
        "1_drafts/2_notes/b.sync-conflict-20260101-101010-ABC.md": "Copy.",
        "3_intelligences/skills/ops/ship/SKILL.md": "---\ndescription: Ship\nname: Ship It\n---\n",
    }.items():
        home.write(path, text)

    found = {(each["path"].rpartition("/")[2][:6], each["line"], each["rule"]) for each in home.json("lint", code=1)}

    assert found == {
        ("a.md", 5, "broken-link"),
        ("a.md", 6, "broken-link"),
        ("c.md", 1, "near-duplicate"),
        ("c.md", 1, "orphan"),
        ("yaml.m", 1, "frontmatter"),
        ("yaml.m", 3, "frontmatter"),
        ("yaml.m", 6, "secret"),
        ("b.sync", 1, "conflict"),
        ("SKILL.", 3, "skill"),
    }


def test_a_date_that_reads_two_ways_is_pointed_out_and_a_no_break_space_is_a_space(home, akw):
    home.write("2_knowledges/a.md", "---\ntitle:\u00a0Heron\ndate: 04/05/2026\nexpires: 25/12/2999\n---\nIt stalks.")

    assert [each["message"] for each in home.json("lint", code=1) if "two ways" in each["message"]] == [
        "`date` could be read two ways. It is taken as 2026-04-05; write it in that form."
    ]
    assert home.json("search", "stalks")[0]["title"] == "Heron"
