"""Icons and the style sheet, shipped as the package `bamstudio_resources`."""
