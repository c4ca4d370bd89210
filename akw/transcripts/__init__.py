"""Reading each host's own history. A reader turns one file into neutral steps, and never changes it."""
