"""This package makes a project from an event log, or from the files of a Decision Server Insights solution."""
