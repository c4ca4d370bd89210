"""The memory of errors: which ones sessions have met, and what mended them. It is rebuilt from the pages."""
