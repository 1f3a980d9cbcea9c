"""This package computes what a dashboard shows, as plain data that the window and the HTML report both draw."""
