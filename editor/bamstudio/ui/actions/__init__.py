"""What menus, buttons and shortcuts do."""
