"""The local web page: a door to the vault for people."""
