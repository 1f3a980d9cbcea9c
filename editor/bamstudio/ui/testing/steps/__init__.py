"""This package holds the step table, in which a test is read and written without YAML."""
