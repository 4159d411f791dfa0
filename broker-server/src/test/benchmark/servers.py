"""The servers that are put under load, and the two programs that load them. All of it is on loopback."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import platform
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cost import Cost
from testbed import BIN, CHECKOUT, JDK, Testbed

LIB = BIN.parent / "lib"
TEST_SOURCES = CHECKOUT / "broker-server/src/test/java"
LIMIT_SECONDS = 330
CONNECTIONS = 16

NGINX_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off; sendfile on; keepalive_requests 100000000;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{plain}; listen 127.0.0.1:{tls} ssl; root {files};
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;
    }}
}}
"""


@dataclass(frozen=True)
class Server:
    pid: int

    def cpu_seconds(self) -> float:
        """Of all its threads, in the kernel too."""
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def status(self, name: str) -> int:
        """A number from /proc/PID/status."""
        return _number(rf"{name}:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())

    def peak_bytes(self) -> int:
        return self.status("VmHWM") * 1024


@dataclass(frozen=True)
class Nginx(Server):
    plain_url: str
    tls_url: str


@dataclass(frozen=True)
class Broker(Server):
    bed: Testbed
    connection_file: Path

    def connection(self) -> Any:
        return json.loads(self.connection_file.read_text())

    def load(self, *arguments: object) -> Any:
        """The figures of one run of org.compilebroker.load.LoadGenerator."""
        # With little to encrypt, its own compiler and collector would only take the broker's cores.
        quiet = ["-XX:TieredStopAtLevel=1", "-Xmn1g"] if arguments[0] == "waiters" else []
        command = [*_java(self.bed, "LoadGenerator", "-Xmx3g", *quiet), self.connection_file, *arguments]
        return json.loads(_output(command).splitlines()[-1])


@contextlib.contextmanager
def running_broker(bed: Testbed, *options: str) -> Iterator[Broker]:
    """A new one, as the launcher starts it."""
    home = bed.folder()
    file = home / "connection.json"
    variables = bed.fresh_node().variables | {"HOME": str(home), "COMPILE_BROKER_CONNECTION": str(file)}
    command = [BIN / "broker-server", "serve", "--listen", "127.0.0.1:0", "--plain-chunks", "127.0.0.1:0", *options]
    with _running(command, home, file.exists, variables) as pid:
        yield Broker(pid, bed, file)


@contextlib.contextmanager
def running_unencrypted_broker(bed: Testbed, data: Path | None = None) -> Iterator[Broker]:
    home = bed.folder()
    file = home / "connection.json"
    command = [*_java(bed, "UnencryptedBroker", "-Xmx512m"), data or home / "store", file]
    with _running(command, home, file.exists) as pid:
        yield Broker(pid, bed, file)


def load_entries(bed: Testbed, data: Path, *arguments: object) -> Any:
    """The figures of one run of org.compilebroker.load.EntryLoads."""
    return json.loads(_output([*_java(bed, "EntryLoads", "-Xmx1g"), data, *arguments]).splitlines()[-1])


@contextlib.contextmanager
def running_nginx(bed: Testbed, files: Path) -> Iterator[Nginx]:
    home, plain, tls = bed.folder(), _free_port(), _free_port()
    keys = ["-keyout", home / "key.pem", "-out", home / "certificate.pem"]
    _output(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=nginx", *keys])
    (home / "nginx.conf").write_text(NGINX_CONFIGURATION.format(plain=plain, tls=tls, files=files))
    with _running([program("nginx"), "-p", home, "-c", "nginx.conf"], home, (home / "nginx.pid").exists) as pid:
        yield Nginx(pid, f"http://127.0.0.1:{plain}", f"https://127.0.0.1:{tls}")


def drive(server: Server, url: str, script: Path, seconds: int, per_requests: int) -> Cost:
    """What so many of the requests of a wrk script cost the server."""
    before = server.cpu_seconds()
    out = _output(["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s", "-s", script, url])
    cpu_seconds = server.cpu_seconds() - before
    if "Non-2xx" in out or "Socket errors" in out:
        raise SystemExit(f"benchmark: every request should succeed, but wrk said:\n{out}")
    share = per_requests / _number(r"(\d+) requests in", out)
    return Cost(seconds * share, cpu_seconds * share, server.peak_bytes(), "")


def program(name: str) -> str | None:
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")


def _java(bed: Testbed, main: str, *options: str) -> list[object]:
    native = LIB / "native" / platform.machine().replace("ppc64", "powerpc64")
    natives = [f"-Djava.library.path={native}", f"-DZstdNativePath={native}/libzstd-jni.so"]
    class_path = f"{_load_generator(bed)}:{CHECKOUT}/broker-server/src/test/resources:{LIB}/*"
    return [JDK / "java", *options, "-XX:+UseSerialGC", *natives, "-cp", class_path, f"org.compilebroker.load.{main}"]


@functools.cache
def _load_generator(bed: Testbed) -> Path:
    classes = bed.folder()
    sources = sorted((TEST_SOURCES / "org/compilebroker/load").glob("*.java"))
    _output([JDK / "javac", "-proc:none", "-d", classes, "-cp", f"{LIB}/*", "-sourcepath", TEST_SOURCES, *sources])
    return classes


@contextlib.contextmanager
def _running(
    command: list[object], home: Path, is_ready: Callable[[], bool], variables: dict[str, str] | None = None
) -> Iterator[int]:
    log = home / "output"
    with log.open("w") as out:
        process = subprocess.Popen(list(map(str, command)), cwd=home, env=variables, stdout=out, stderr=out)
    try:
        deadline = time.monotonic() + LIMIT_SECONDS
        while not is_ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise SystemExit(f"benchmark: {command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.05)
        yield process.pid
    finally:
        process.kill()
        process.wait()


def _output(command: list[object]) -> str:
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=LIMIT_SECONDS, check=False)
    if run.returncode != 0:
        raise SystemExit(f"benchmark: {command[0]} ended with {run.returncode}:\n{run.stderr}")
    return run.stdout


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _number(pattern: str, text: str) -> int:
    return int(re.findall(pattern, text)[0])
