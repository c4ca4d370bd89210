"""`akw skill`: find skills, and link them into each host."""

from akw.cli.skill_commands import command_group
from akw.curation import library

command = command_group(library.SKILL, "skill", "engineering/safe-migrations")
