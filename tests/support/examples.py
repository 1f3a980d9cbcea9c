"""This module sets how many cases a test tries: all in CI, and a quarter elsewhere, to keep the usual run short."""

import os

THINNING = 1 if os.environ.get("CI") else 4


def examples(in_ci):
    return max(3, in_ci // THINNING)
