"""This module runs a real service in its own process, on a free loopback port."""

import http.client
import json
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from decimal import Decimal

from coverage import Coverage

from bamstudio.service.store.purging import Purging
from tests.support.folders import ROOT

TIMEOUT_SECONDS = 60
_FORKING = multiprocessing.get_context("forkserver")
_FORKING.set_forkserver_preload(["tests.support.service_imports"])


def eventually(condition):
    end = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < end, "the condition never held"
        time.sleep(0.03)
    return result


def json_lines(events):
    return "".join(f"{json.dumps(each)}\n" for each in events)


class _Forked:
    """This is a forked service, with the methods of `Popen` that tests use. Forking saves the time of the imports."""

    def __init__(self, arguments, log, environment):
        self._coverage_file = (coverage := Coverage.current()) and coverage.get_option("run:data_file")
        arguments = arguments, log, environment, self._coverage_file
        self._process = _FORKING.Process(target=_run, args=arguments, name="service")
        self._process.start()
        self.pid, self.kill, self.terminate = self._process.pid, self._process.kill, self._process.terminate

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds=None):
        self._process.join(seconds)
        return self.poll()

    def save_coverage(self):
        """Have the process save what it has covered and exit, if coverage is being measured."""
        if self._coverage_file and self.poll() is None:
            os.kill(self._process.pid, signal.SIGUSR1)
            self.wait(TIMEOUT_SECONDS)


def _run(arguments, log, environment, coverage_file):
    from bamstudio.cli.main import main

    os.dup2(os.open(log, os.O_WRONLY), 2)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    with _measuring(coverage_file) if coverage_file else nullcontext():
        main()


@contextmanager
def _measuring(coverage_file):
    """Measure coverage until the block ends or SIGUSR1 arrives. pytest-cov adds the file to its own."""
    coverage = Coverage(coverage_file, data_suffix=True, config_file=ROOT / "pyproject.toml")

    def save_and_exit(*_):
        coverage.save()
        os._exit(0)

    signal.signal(signal.SIGUSR1, save_and_exit)
    coverage.start()
    try:
        yield
    finally:
        signal.signal(signal.SIGUSR1, signal.SIG_IGN)
        coverage.save()


class Service:
    def __init__(self, model, log, *options, prelude="", wrapper=(), **environment):
        """Prepare a service. Given a `prelude` of Python to run first, it starts as a new process and not as a fork."""
        self._program = prelude and [
            *wrapper,
            sys.executable,
            "-c",
            f"{prelude}\nfrom bamstudio.cli.main import main; main()",
        ]
        self.log = log
        self.port = None
        self._arguments = list(map(str, ["serve", model, "--port", 0, *options]))
        self._environment = os.environ | environment
        self.process = None

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def pid(self):
        return self.process.pid

    def launch(self):
        with self.log.open("w") as log:
            if self._program:
                self.process = subprocess.Popen([*self._program, *self._arguments], stderr=log, env=self._environment)
            else:
                self.process = _Forked(self._arguments, self.log, self._environment)

    def start(self, state="ready"):
        self.launch()
        self.port = int(eventually(lambda: self._logged(r"Listening on http://127.0.0.1:(\d+)"))[1])
        self.wait_for(state)
        return self

    def wait_for(self, state):
        eventually(lambda: self._logged("Listening") and self.request("GET", "/health")[1]["state"] == state)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def discard(self):
        """End the service after a test. Unlike `kill`, this keeps its share of the coverage."""
        if isinstance(self.process, _Forked):
            self.process.save_coverage()
        self.kill()

    def stop(self):
        self.process.terminate()
        status = self.process.wait(TIMEOUT_SECONDS)
        assert status == 0, f"The service ended with {status}. Its log:\n{self.log.read_text()}"

    def request(self, method, path, body=None, headers=None):
        """Send a request, and return the status and the body, which is decoded if it is JSON."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS)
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


def purge(processor, what):
    """Run all steps of a purge on a processor, and return how many events it has deleted."""
    processor.publish()
    purging = Purging(what, processor.engine.now, processor.publisher.last_input)
    while purging.delete_some(processor.connection, processor.publisher, None, step=3):
        processor.connection.commit()
    return purging.count
