"""Search: a disposable DuckDB index of the vault's pages and their passages."""
