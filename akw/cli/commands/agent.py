"""`akw agent`: find personas, and link them into each host."""

from akw.cli.skill_commands import command_group
from akw.curation import library

command = command_group(library.AGENT, "persona", "engineering/code-reviewer")
