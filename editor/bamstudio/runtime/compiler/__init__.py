"""Turns an analysed model into Python functions. Their source holds made-up names only, never a model's text."""
