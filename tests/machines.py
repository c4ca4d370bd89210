"""Helpers for the tests in which two machines share a vault."""

PAGE = "2_knowledges/page.md"


def sync(*machines):
    return [machine.json("sync") for machine in (*machines, machines[0])]


def pages(machine):
    return {
        str(x.relative_to(machine.vault)): x.read_bytes()
        for x in machine.vault.rglob("*.md")
        if "/sessions/" not in str(x)
    }


def edit(machine, old, new, path=PAGE):
    machine.write(path, machine.read(path).replace(old, new))
