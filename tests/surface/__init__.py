"""Gathers akw's public surface, from outside, as lines of the form `KIND OWNER: DETAIL`."""
