"""This package holds the Model mode. Its views have packages of their own."""
