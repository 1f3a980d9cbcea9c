"""This package holds the Service mode, which starts a service or attaches to one, and shows what it holds."""
