"""This package reads the expressions of a rule as the choices of its form, and plans changes to them."""
