"""This package shows a rule as a sentence to fill in, with what the rule gives on the project's logs."""
