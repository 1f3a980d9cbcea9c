"""The Model mode. Its views have packages of their own."""
