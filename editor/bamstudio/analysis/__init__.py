"""This package resolves a model's names, types and causes once, for all views and for the compiler."""
