"""This package describes in English what the parts of a model do."""
