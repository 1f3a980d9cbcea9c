"""Changes to a project, worked out as text replacements. Nothing here applies them."""
