"""This module runs an ActiveMQ broker from Debian's package for the tests, with all its connectors on loopback."""

import queue
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.support.receivers import free_port
from tests.support.serving import TIMEOUT_SECONDS, eventually

HOME = Path("/usr/share/activemq")
CONVERTERS = [Path(f"/usr/share/java/{name}.jar") for name in ("xstream", "jettison")]
"""With these, the broker can give a map or an object as text. Apache's download has them, and Debian's does not."""
USER, PASSWORD = "monitor", "broker-secret"
_JAVA = ["java", "-Xmx256m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
_CONFIGURATION = """<beans xmlns="http://www.springframework.org/schema/beans"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:schemaLocation="
    http://www.springframework.org/schema/beans http://www.springframework.org/schema/beans/spring-beans-2.0.xsd
    http://activemq.apache.org/schema/core http://activemq.apache.org/schema/core/activemq-core.xsd">
  <broker xmlns="http://activemq.apache.org/schema/core" useJmx="false" advisorySupport="false" dataDirectory="data">
    <persistenceAdapter><kahaDB directory="data/kahadb" journalMaxFileLength="4mb"/></persistenceAdapter>
    <plugins><simpleAuthenticationPlugin><users>
      <authenticationUser username="{user}" password="{password}" groups="users"/>
    </users></simpleAuthenticationPlugin></plugins>
    <transportConnectors>
      <transportConnector uri="tcp://127.0.0.1:{jms_port}"/>
      <transportConnector uri="stomp+ssl://127.0.0.1:{tls_port}"/>
      <transportConnector uri="stomp://127.0.0.1:{port}"/>
    </transportConnectors>
  </broker>
</beans>
"""


class ActiveMq:
    def __init__(self, folder, certificate, converts=True):
        self._folder, self._port, tls_port, self._jms_port = folder, free_port(), free_port(), free_port()
        if converts:
            self.add_converters()
        self.url, self.tls_url = f"stomp://127.0.0.1:{self._port}", f"stomp+ssl://127.0.0.1:{tls_port}"
        ports = {"port": self._port, "tls_port": tls_port, "jms_port": self._jms_port}
        (folder / "broker.xml").write_text(_CONFIGURATION.format(user=USER, password=PASSWORD, **ports))
        keys = ["-in", certificate, "-out", folder / "keys.p12", "-passout", "pass:secret"]
        subprocess.run(["openssl", "pkcs12", "-export", *keys], check=True)
        self.start()

    def add_converters(self):
        (self._folder / "lib").mkdir()
        for library in CONVERTERS:
            (self._folder / "lib" / library.name).symlink_to(library)

    def start(self):
        options = [f"-Dactivemq.home={HOME}", f"-Dactivemq.base={self._folder}"]
        options += ["-Djavax.net.ssl.keyStore=keys.p12", "-Djavax.net.ssl.keyStorePassword=secret"]
        command = [*_JAVA, *options, "-jar", HOME / "bin" / "activemq.jar", "start", "xbean:file:broker.xml"]
        with (self._folder / "log").open("w") as log:
            self._process = subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)
        try:
            eventually(self._is_listening)
        except AssertionError:
            self.kill()
            raise

    def kill(self):
        self._process.kill()
        self._process.wait()

    def send(self, destination, bodies, **headers):
        """Send the messages, and return once the broker has them all on disk."""
        with self._connected() as (connection, frames):
            transaction = connection.begin()
            for body in bodies:
                connection.send(destination, body, headers=headers, persistent="true", transaction=transaction)
            connection.commit(transaction, receipt="stored")
            assert frames.get(timeout=TIMEOUT_SECONDS).cmd == "RECEIPT"

    def use_from_java(self, *steps):
        """Run ActiveMQ's own JMS client, and return the texts that it received. JmsClient.java describes the steps."""
        program = ["-cp", f"{HOME}/lib/*", Path(__file__).with_name("JmsClient.java")]
        lines = "".join(f"{queue.removeprefix('/queue/')} {kind} {text}\n" for queue, kind, text in steps)
        login = [f"tcp://127.0.0.1:{self._jms_port}", USER, PASSWORD]
        result = subprocess.run([*_JAVA, *program, *login], input=lines.encode(), capture_output=True)
        assert result.returncode == 0, result.stderr
        return result.stdout.decode().split("\0")[:-1]

    def drain(self, destination):
        """Take all messages from a queue, and return their frames."""
        self.send(destination, [b"the end"])
        with self._connected() as (connection, frames):
            connection.subscribe(destination, "test")
            taken = []
            while (frame := frames.get(timeout=TIMEOUT_SECONDS)).body != "the end":
                taken.append(frame)
            return taken

    @contextmanager
    def _connected(self):
        from bamstudio.service.transports.jms_broker import load_library

        stomp, frames = load_library(), queue.SimpleQueue()
        listener = stomp.ConnectionListener()
        listener.on_message = listener.on_receipt = listener.on_error = frames.put
        connection = stomp.Connection12([("127.0.0.1", self._port)])
        connection.set_listener("test", listener)
        connection.connect(USER, PASSWORD, wait=True)
        try:
            yield connection, frames
        finally:
            connection.disconnect(receipt="gone")

    def _is_listening(self):
        assert self._process.poll() is None, (self._folder / "log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
