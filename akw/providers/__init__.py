"""Optional models. Only a command that a person runs for the purpose calls one."""
