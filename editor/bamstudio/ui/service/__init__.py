"""The Service mode: starts a service or attaches to one, and shows what it holds."""
