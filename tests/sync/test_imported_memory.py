"""Imported memory on two machines."""


def test_only_what_was_accepted_travels_and_no_machine_offers_it_again(pair):
    for machine in pair:
        (machine.project / "CLAUDE.md").write_text("- Money is kept in cents.\n- The mascot is a kestrel.\n")
    home, other = pair
    assert home.json("import", "CLAUDE.md")["proposals"] == other.json("import", "CLAUDE.md")["proposals"] == 2
    (money,) = home.vault.rglob("money-*.md")
    home.akw("promote", money.relative_to(home.vault))

    pushed = home.json("sync")["pushed"]
    other.akw("sync")

    assert not any("kestrel" in path for path in pushed)
    assert [path.parent.name for path in other.vault.rglob("money-*.md")] == ["concepts"]
    assert other.json("import", "CLAUDE.md")["proposals"] == 0
