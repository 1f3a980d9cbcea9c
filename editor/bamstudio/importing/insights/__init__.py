"""Starts a project from a Decision Server Insights solution."""
