"""Skills and personas: finding them, and building skills from pages."""

from akw.skills.catalogue import AGENT, BUNDLE_FOLDERS, SKILL, Described, Item, described, every, find, matching, show

__all__ = ["AGENT", "BUNDLE_FOLDERS", "SKILL", "Described", "Item", "described", "every", "find", "matching", "show"]
