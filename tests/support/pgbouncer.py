"""This module runs Debian's PgBouncer in front of a test's database."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from sqlalchemy import make_url

from tests.support.serving import eventually

PROGRAM = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")


@contextmanager
def pgbouncer(url, mode):
    """Yield the URL at which the database is reached through a pool of this mode."""
    if PROGRAM is None:
        pytest.skip("needs Debian's package pgbouncer")
    server = make_url(url)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def is_listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        (settings := Path(folder, "pgbouncer.ini")).write_text(
            f"[databases]\n{server.database} = host={server.host} port={server.port} user={server.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = any\npool_mode = {mode}\n"
        )
        user = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
        with subprocess.Popen([PROGRAM, settings], user=user, stderr=subprocess.DEVNULL) as process:
            try:
                eventually(is_listening)
                yield str(server.set(port=port))
            finally:
                process.kill()
