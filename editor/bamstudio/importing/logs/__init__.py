"""This package makes a project from an event log: it samples the log, surveys it, plans a model and writes it."""
