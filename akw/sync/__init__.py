"""`akw sync`: sharing the vault with other machines through a git remote."""
