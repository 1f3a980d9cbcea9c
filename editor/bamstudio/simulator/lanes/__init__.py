"""This package makes the timeline of one instance: lanes of marks on one time axis, as plain data."""
