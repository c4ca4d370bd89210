import threading


def test_a_backup_made_while_hooks_write_restores_whole(home, akw):
    home.converse("about the heron")
    session = home.session("busy")
    (writer := threading.Thread(target=lambda: [session.turn(f"continue {n}") for n in range(15)])).start()
    made = home.json("backup", "b.zip")
    writer.join()
    assert "exists" in akw("backup", "b.zip", code=1).stderr
    home.write("2_knowledges/later.md", "Later.")
    assert "holds data" in akw("restore", "b.zip", code=1).stderr

    done = home.json("restore", "b.zip", "--force")

    assert (done["turns"], len(home.found("heron")), home.found("later")) == (made["turns"], 1, [])
    assert (home.data / done["set_aside"] / "memory/2_knowledges/later.md").exists()
    assert home.json("restore", "b.zip", env={"AKW_DATA_DIR": str(home.root / "fresh")})["set_aside"] is None


def test_a_damaged_backup_changes_nothing(home, akw):
    home.converse("about the heron")
    akw("backup", file := home.root / "b.zip")
    file.write_bytes(file.read_bytes()[:-200])

    assert "not a whole" in akw("restore", file, "--force", code=1).stderr
    assert len(home.found("heron")) == 1


def test_a_linked_vault_stays_linked_and_its_target_gets_the_pages(home, akw):
    target = home.vault.rename(home.root / "notes")
    home.vault.symlink_to(target, target_is_directory=True)
    home.write("2_knowledges/page.md", "Earlier.")
    akw("backup", "b.zip")
    home.write("2_knowledges/page.md", "Later.")
    home.write("2_knowledges/later.md", "Later.")

    aside = home.data / home.json("restore", "b.zip", "--force")["set_aside"]

    assert home.vault.is_symlink()
    assert [file.read_text() for file in (target / "2_knowledges").glob("*.md")] == ["Earlier."]
    assert (aside / "memory/2_knowledges/later.md").exists()
    assert list(target.glob(".akw-*")) == []
