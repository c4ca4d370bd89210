"""`akw agent`: find personas, and link them into each host."""

from akw import skills
from akw.cli.skill_commands import command_group

command = command_group(skills.AGENT, "persona", "engineering/code-reviewer")
