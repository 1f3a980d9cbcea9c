"""Follow growing files and database tables."""
