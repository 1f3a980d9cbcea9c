"""The wizard that makes a project from an event log."""
