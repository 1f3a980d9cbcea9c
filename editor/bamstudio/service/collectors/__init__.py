"""Collectors read new events from growing files and database tables."""
