"""The SQLite journal: projects, sessions, turns and the audit trail. It is migrated, never rebuilt."""
