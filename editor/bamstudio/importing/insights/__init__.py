"""This package makes a project from a Decision Server Insights business model and its agent descriptors."""
