"""This package holds the Explore mode, and the filter that it shares with the dashboard."""
