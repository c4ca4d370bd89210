"""`akw lint`: faults in single pages and across the vault."""
