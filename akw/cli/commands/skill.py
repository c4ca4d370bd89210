"""`akw skill`: find skills, and link them into each host."""

from akw import skills
from akw.cli.skill_commands import command_group

command = command_group(skills.SKILL, "skill", "engineering/safe-migrations")
