"""This package writes a service's state to its database, and reads it back."""
