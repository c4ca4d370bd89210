"""Curation: reading and changing pages, their history, the archive, and the library of skills and personas."""
