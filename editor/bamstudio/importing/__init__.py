"""Makes a project from an event log."""
