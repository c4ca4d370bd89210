"""Writing a project's guidance and skills into its repository, for teammates who have no akw."""
