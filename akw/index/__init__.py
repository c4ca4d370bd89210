"""The index: disposable DuckDB files that hold the terms and properties of the vault's pages."""
