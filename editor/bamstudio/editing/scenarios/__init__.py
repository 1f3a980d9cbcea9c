"""This package plans changes to the tests and steps of scenario files, and says how a step reads in a table."""
