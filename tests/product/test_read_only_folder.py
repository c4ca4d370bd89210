import pytest
from proposals import promoted, propose
from support import AGENT

pytestmark = pytest.mark.usefixtures("akw")


def test_the_reading_commands_work_in_a_read_only_data_folder(home, akw):
    page = promoted(home)
    akw("reject", propose(home, "Never use Chrome")["path"])
    akw("ledger", "init", "Queue")
    akw("blackboard", "write", "overview", "A shop.")
    akw("runbook", "start", home.vault / "0_configs/runbooks/upgrade-dependencies", "-p", "test_command=make")
    commands = [
        "status",
        "maintain stats",
        "memory ls",
        "review",
        "lint",
        f"links {page}",
        "context",
        "recall drain the queue",
    ]
    commands += [
        "plan list",
        "task next",
        "ledger list",
        "handoff",
        "blackboard show",
        "runbook next",
        "runbook status",
    ]

    ran = {command: home.run(*command.split(), prefix=home.read_only(), env=AGENT) for command in commands}
    assert {command: each.stderr for command, each in ran.items() if each.returncode} == {}
