"""`akw forget`: working out what would go, and then removing every copy of it from the data folder."""
