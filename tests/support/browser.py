"""This module drives a real headless Chromium over its DevTools pipe."""

import base64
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
_KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowRight": 39, "ArrowDown": 40}
_MIDDLE = """element => {
    element.scrollIntoView({block: "nearest"});
    const box = element.getClientRects()[0];
    return [box.x + box.width / 2, box.y + box.height / 2];
}"""


class Browser:
    def __init__(self, profile):
        command = ["sh", "-c", _PIPES_AS_3_AND_4, "sh", CHROMIUM, *_FLAGS, f"--user-data-dir={profile}", "about:blank"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._numbers = count(1)
        self._unread = b""
        self._tab = {}
        self.complaints = []
        """These are the errors of scripts, and what the security policy has blocked."""
        target = self._call("Target.createTarget", url="about:blank")["result"]
        self._tab = self._call("Target.attachToTarget", flatten=True, **target)["result"]
        for domain in ("Log", "Runtime"):
            self._call(f"{domain}.enable")
        self._call("Emulation.setFocusEmulationEnabled", enabled=True)

    def open(self, url):
        self._call("Page.navigate", url=url)
        self.wait_for(url)

    def wait_for(self, url):
        eventually(lambda: self.evaluate("document.readyState == 'complete' && location.href") == url)

    def evaluate(self, script):
        """Return the value of a script, or None while one page gives way to the next."""
        answer = self._call("Runtime.evaluate", expression=script, returnByValue=True)
        return answer.get("result", {}).get("result", {}).get("value")

    def text(self, selector="body"):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.innerText") or ""

    def click(self, selector, words=""):
        """Click with the mouse on the first visible element that matches and has the words."""
        found = f"""[...document.querySelectorAll({json.dumps(selector)})]
            .find(each => each.checkVisibility() && each.textContent.includes({json.dumps(words)}))"""
        x, y = eventually(lambda: self.evaluate(f"document.readyState == 'complete' && ({_MIDDLE})({found})"))
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def follow(self, selector, words=""):
        """Click, and wait for the page that the click leads to."""
        self.leave(lambda: self.click(selector, words))

    def leave(self, act):
        self.evaluate("window.isOld = true")
        act()
        eventually(lambda: self.evaluate("document.readyState == 'complete' && !window.isOld"))

    def type(self, text):
        self._call("Input.insertText", text=text)

    def press(self, key):
        about = {"key": key, "windowsVirtualKeyCode": _KEY_CODES[key]}
        self._call("Input.dispatchKeyEvent", type="keyDown", text="\r" * (key == "Enter"), **about)
        self._call("Input.dispatchKeyEvent", type="keyUp", **about)

    def emulate(self, width=1366, height=768, scheme="light", scripts=True):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", **metrics)
        self._call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._call("Emulation.setScriptExecutionDisabled", value=not scripts)

    def save_picture(self, path):
        path.write_bytes(base64.b64decode(self._call("Page.captureScreenshot")["result"]["data"]))

    def close(self):
        self._process.terminate()
        self._process.communicate(timeout=TIMEOUT_SECONDS)

    def _call(self, method, **parameters):
        message = {"id": next(self._numbers), "method": method, "params": parameters} | self._tab
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        while (answer := self._receive()).get("id") != message["id"]:
            entry = answer.get("params", {}).get("entry", {})
            if answer.get("method") == "Runtime.exceptionThrown" or entry.get("source") == "security":
                self.complaints.append(answer["params"])
        return answer

    def _receive(self):
        while b"\0" not in self._unread:
            assert select.select([self._process.stdout], [], [], TIMEOUT_SECONDS)[0], "Chromium does not answer"
            chunk = os.read(self._process.stdout.fileno(), 65_536)
            assert chunk, "Chromium has ended"
            self._unread += chunk
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)
