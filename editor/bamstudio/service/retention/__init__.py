"""This package drops old instances and alerts, and erases single cases, without changing totals."""
