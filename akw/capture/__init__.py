"""Capture: from a host's events to turns in the journal, and from turns to drafts in the vault."""
