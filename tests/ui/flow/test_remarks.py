from tests.support.canvas_driver import CanvasDriver


def test_a_doubtful_key_is_said_above_the_canvas(user, tmp_path):
    user.with_file(lambda: user.press("Ctrl+N"), tmp_path / "Pumps")
    canvas = CanvasDriver(user)
    canvas.paste("site,pump,event\nNorth,P1,Started\nNorth,P1,Measured")
    user.settle()
    user.wait(lambda: canvas.tab.hint.text().startswith("site is taken as the key. If it is pump"))
