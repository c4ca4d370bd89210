"""`akw import`: from the hosts' own history to turns and drafts."""
