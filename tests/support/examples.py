"""How many cases a property test tries."""

import os


def examples(in_ci):
    """A quarter of them elsewhere, to keep the usual run short."""
    return in_ci if os.environ.get("CI") else max(3, in_ci // 4)
