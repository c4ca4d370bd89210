"""`akw doctor` and `akw status`: checks and counts of the data folder and the hosts."""
