"""Example projects, shipped as the package `bamstudio_examples`."""
