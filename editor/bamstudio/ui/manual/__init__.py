"""The manual, shown beside the work."""
