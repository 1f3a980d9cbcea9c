"""The Monitoring Flow view."""
