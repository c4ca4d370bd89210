"""Search: reading a query, ranking the index's pages for it, and showing why each one matched."""
