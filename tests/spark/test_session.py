import signal

import pytest

from bamstudio.spark.session import _interruption_put_off


def test_an_interruption_waits_until_java_has_started():
    done, usual = [], signal.signal(signal.SIGINT, signal.default_int_handler)

    def start():
        with _interruption_put_off():
            signal.raise_signal(signal.SIGINT)
            done.append("started")

    try:
        with pytest.raises(KeyboardInterrupt):
            start()
    finally:
        signal.signal(signal.SIGINT, usual)
    assert done == ["started"]
