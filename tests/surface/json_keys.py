"""The keys that commands print, found by running the scenarios."""

import json

from support import Home

from surface import commands, memory_scenarios, setup_scenarios, work_scenarios
from surface.released import key_paths

SCENARIOS = [*memory_scenarios.SCENARIOS, *work_scenarios.SCENARIOS, *setup_scenarios.SCENARIOS]


class Recorder:
    """Runs commands in a home, and notes the keys of what they print."""

    def __init__(self, home):
        self.home = home
        self.items = set()

    def __call__(self, command, *arguments, **options):
        """Run `akw COMMAND ARGUMENTS --json`, and return its result."""
        return self.note(command, self.home.json(*command.split(), *arguments, **options))

    def printed(self, command, *arguments, **options):
        """The same for a command that prints JSON without `--json`."""
        return self.note(command, json.loads(self.home.akw(*command.split(), *arguments, **options).stdout))

    def note(self, command, result):
        self.items.update(f"json akw {command}: {path}" for path in key_paths(result))
        return result


def gather(home):
    items = set()
    for scenario in SCENARIOS:
        root = home.root / scenario.__name__
        root.mkdir()
        run = Recorder(Home(root))
        scenario(run.home, run)
        items |= run.items

    exercised = {item.removeprefix("json ").partition(": ")[0] for item in items}
    missed = sorted(commands.with_json_flag() - exercised)
    assert not missed, f"No scenario in tests/surface/ runs these with --json: {missed}"
    return items
