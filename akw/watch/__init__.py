"""`akw watch`, and what other long-lived processes share with it: an open index and a followed vault."""
