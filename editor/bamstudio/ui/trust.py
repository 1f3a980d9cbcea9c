"""This module asks the user, once for each folder, whether a project's Python code may run."""

from PySide6.QtCore import QTimer

from bamstudio.ui.kit.banner import Banner
from bamstudio.ui.session import Session
from bamstudio.validation.problems import Severity

TRUST = "Trust this folder"


def ask_for_trust(banner: Banner, session: Session) -> None:
    names = ", ".join(file.name for file in session.snapshot.code_files if file.suffix.lower() == ".py")
    text = f"This model runs Python code ({names}), which can do all that you can on this computer. None has run yet."
    if text != banner.text:
        banner.show_message(text, Severity.WARNING, {TRUST: session.trust})


class TrustBanner(Banner):
    """This banner shows while the current model could run but its Python code is not yet trusted."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        session.analysed.connect(self._show)
        session.trusted.connect(self._show)
        QTimer.singleShot(0, self, self._show)  # Shown before it has a parent, it would be a window.

    def _show(self) -> None:
        if self._session.needs_trust and self._session.snapshot.can_run:
            ask_for_trust(self, self._session)
        else:
            self.hide()
