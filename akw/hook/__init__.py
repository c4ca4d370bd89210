"""`akw hook`, which hosts run on each event."""
