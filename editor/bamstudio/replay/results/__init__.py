"""This package writes the results of a replay as JSON, tables and folders of files."""
