"""What surrounds the modes: the bars, the palette, the welcome page and the window's arrangement."""
