"""This module runs a standalone Spark cluster on loopback."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path


def wait_for(condition, what):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


@contextmanager
def standalone_cluster(folder, workers):
    """Start a cluster, and yield the master's URL and the workers' processes. Each worker leads a process session."""
    import pyspark

    with socket.create_server(("127.0.0.1", 0)) as probe:
        url = f"spark://127.0.0.1:{(port := probe.getsockname()[1])}"
    processes = []

    def start(name, role, *arguments):
        home, log = Path(pyspark.__file__).parent, folder / f"{name}.log"
        environment = os.environ | {
            "SPARK_HOME": str(home),
            "SPARK_CONF_DIR": str(folder),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "SPARK_LOCAL_DIRS": str(folder / name),
            "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false",
        }
        main_class = f"org.apache.spark.deploy.{role.lower()}.{role}"
        command = [
            home / "bin/spark-class",
            main_class,
            "--host",
            "127.0.0.1",
            "--webui-port",
            "0",
            *map(str, arguments),
        ]
        with log.open("wb") as output:
            processes.append(
                subprocess.Popen(command, env=environment, stdout=output, stderr=output, start_new_session=True)
            )
        return log

    try:
        log = start("master", "Master", "--port", port)
        for number in range(workers):
            start(
                f"worker{number}", "Worker", "--cores", 1, "--memory", "1g", "--work-dir", folder / f"work{number}", url
            )
        wait_for(lambda: log.read_text().count("Registering worker") >= workers, "the workers")
        yield url, processes[1:]
    finally:
        for process in processes:
            kill_session(process)


def kill_session(process):
    """Kill all processes of a session. Spark's Python daemon leaves the process group, but stays in the session."""
    for each in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        with suppress(ProcessLookupError):
            if os.getsid(each) == process.pid:
                os.kill(each, signal.SIGKILL)
    process.wait()
