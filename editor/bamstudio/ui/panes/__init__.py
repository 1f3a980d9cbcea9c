"""The lists below the editor."""
