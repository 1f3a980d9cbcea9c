"""A real service in its own process, on a free loopback port."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from decimal import Decimal

PATIENCE_SECONDS = 60


def eventually(condition):
    end = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < end, "the condition never held"
        time.sleep(0.03)
    return result


def json_lines(events):
    return "".join(f"{json.dumps(each)}\n" for each in events)


class Service:
    def __init__(self, model, log, *options, prelude="", **environment):
        """`prelude` is Python that runs in the process first."""
        program = ("-c", f"{prelude}; from bamstudio.cli.main import main; main()") if prelude else ("-m", "bamstudio")
        self.log = log
        self.port = None
        self._arguments = [sys.executable, *program, "serve", model, "--port", 0, *options]
        self._environment = os.environ | environment
        self.process = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def start(self, state="ready"):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(list(map(str, self._arguments)), stderr=log, env=self._environment)
        self.port = int(eventually(lambda: self._logged(r"Listening on http://127.0.0.1:(\d+)"))[1])
        self.wait_for(state)
        return self

    def wait_for(self, state):
        eventually(lambda: self._logged("Listening") and self.request("GET", "/health")[1]["state"] == state)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE_SECONDS) == 0

    def request(self, method, path, body=None, headers=None):
        """The status, and the body, decoded if it is JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
        try:
            text = json.dumps(body) if isinstance(body, dict | list) else body
            connection.request(method, path, text.encode() if isinstance(text, str) else text, headers or {})
            response = connection.getresponse()
            content = response.read().decode()
            is_json = response.getheader("Content-Type") == "application/json"
            return response.status, json.loads(content, parse_float=Decimal) if is_json else content
        finally:
            connection.close()

    def get(self, path):
        status, content = self.request("GET", path)
        assert status == 200, content
        return content

    def post(self, path, body=None, headers=None):
        status, content = self.request("POST", path, body, headers)
        assert status == 200, content
        return content

    def _logged(self, pattern):
        assert self.process.poll() is None, self.log.read_text()
        return re.search(pattern, self.log.read_text())
