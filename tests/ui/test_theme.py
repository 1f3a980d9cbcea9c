"""Controls stand out in both themes."""

import pytest
from PySide6.QtWidgets import QSpinBox, QStyle, QStyleOptionSlider, QStyleOptionSpinBox

from bamstudio.ui.kit.theme import theme
from bamstudio.ui.simulator.timeline import TimelineSlider
from tests.support.colours import strongest_contrast

pytestmark = pytest.mark.parametrize("colours", ["light", "dark"])


def contrast_of(widget, option, control, part, margin):
    widget.initStyleOption(option)
    area = widget.style().subControlRect(control, option, part, widget).adjusted(-margin, -margin, margin, margin)
    return strongest_contrast(
        widget.window().grab(area.translated(widget.mapTo(widget.window(), widget.rect().topLeft()))).toImage()
    )


def test_the_arrows_of_a_spin_box_show(user, example, colours):
    theme.apply(colours)
    user.open(example)
    user.press("Ctrl+5")
    box = next(box for box in user.window.findChildren(QSpinBox) if box.isVisible())
    for arrow in (QStyle.SC_SpinBoxUp, QStyle.SC_SpinBoxDown):
        assert contrast_of(box, QStyleOptionSpinBox(), QStyle.CC_SpinBox, arrow, -1) >= 3


def test_the_handle_of_the_timeline_shows(user, example, colours):
    theme.apply(colours)
    user.open(example)
    user.press("Ctrl+2")
    slider = next(slider for slider in user.window.findChildren(TimelineSlider) if slider.isVisible())
    assert contrast_of(slider, QStyleOptionSlider(), QStyle.CC_Slider, QStyle.SC_SliderHandle, 4) >= 3
