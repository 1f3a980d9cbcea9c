"""One rule to a module. The validator finds them by itself."""
