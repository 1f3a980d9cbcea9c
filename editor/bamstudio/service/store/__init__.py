"""What a service keeps in its database, and how it is read back."""
