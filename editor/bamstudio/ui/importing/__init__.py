"""These dialogs make a project or event types from what the user has: a log, a solution or sample events."""
