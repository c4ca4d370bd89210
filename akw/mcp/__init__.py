"""The MCP server: a door to the vault for agents that cannot use the command line."""
