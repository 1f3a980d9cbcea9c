"""This package runs a project's own Python code and scoring models."""
