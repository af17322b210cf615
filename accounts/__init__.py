"""People, projects, roles, one-time links and the event log."""
