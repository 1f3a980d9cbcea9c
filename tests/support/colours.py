"""This module measures how well something stands out in a picture."""

from collections import Counter

from PySide6.QtGui import QColor


def strongest_contrast(image):
    """Return the highest contrast between the image's commonest colour and any other, as WCAG's ratio from 1 to 21."""
    pixels = Counter(image.pixel(x, y) for x in range(image.width()) for y in range(image.height()))
    ground = _luminance(pixels.most_common(1)[0][0])
    return max((max(ground, other) + 0.05) / (min(ground, other) + 0.05) for other in map(_luminance, pixels))


def _luminance(pixel):
    linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in QColor(pixel).getRgbF())
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=False))
