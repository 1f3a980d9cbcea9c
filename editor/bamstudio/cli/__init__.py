"""This package holds the commands. Each loads only the layers that it needs, and only the editor loads Qt."""
