"""This module drives a real headless Chromium over its DevTools pipe."""

import json
import os
import select
import shutil
import subprocess
from itertools import count

from tests.support.serving import TIMEOUT_SECONDS, eventually

CHROMIUM = shutil.which("chromium")
_FLAGS = (
    "--headless",
    "--no-sandbox",  # The sandbox cannot start in a container, or as root.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1280,900",
    "--remote-debugging-pipe",
)
_PIPES_AS_3_AND_4 = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'


class Browser:
    def __init__(self, profile):
        command = ["sh", "-c", _PIPES_AS_3_AND_4, "sh", CHROMIUM, *_FLAGS, f"--user-data-dir={profile}", "about:blank"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._numbers = count(1)
        self._unread = b""
        self._tab = {}
        target = self._call("Target.createTarget", url="about:blank")["result"]
        self._tab = self._call("Target.attachToTarget", flatten=True, **target)["result"]

    def open(self, url):
        self._call("Page.navigate", url=url)
        self.wait_for(url)

    def wait_for(self, url):
        eventually(lambda: self.evaluate("document.readyState == 'complete' && location.href") == url)

    def evaluate(self, script):
        """Return the value of a script, or None while one page gives way to the next."""
        answer = self._call("Runtime.evaluate", expression=script, returnByValue=True)
        return answer.get("result", {}).get("result", {}).get("value")

    def close(self):
        self._process.terminate()
        self._process.communicate(timeout=TIMEOUT_SECONDS)

    def _call(self, method, **parameters):
        message = {"id": next(self._numbers), "method": method, "params": parameters} | self._tab
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != message["id"]:
            pass
        return answer

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], TIMEOUT_SECONDS)[0], "Chromium does not answer"
            chunk = os.read(self._process.stdout.fileno(), 65_536)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
