"""This package holds the parts of the desktop bundle and its Debian package. `installer/bundle.py` builds both."""
