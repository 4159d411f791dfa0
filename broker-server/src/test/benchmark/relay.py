"""A TLS relay on loopback that counts what clients ask of the broker. It shows the broker's own certificate."""

from __future__ import annotations

import contextlib
import json
import socket
import socketserver
import ssl
import textwrap
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedIOBase
from pathlib import Path

from testbed import Broker


@dataclass
class Traffic:
    requests: int = 0
    uploaded_bytes: int = 0


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, broker: Broker) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.lock = threading.Lock()
        self.traffic = Traffic()
        connection = json.loads(broker.connection.read_text())
        self.upstream = ("127.0.0.1", int(connection["address"].rpartition(":")[2]))
        self.connection = broker.connection.with_name("relay.json")
        self.connection.write_text(json.dumps(connection | {"address": f"127.0.0.1:{self.server_address[1]}"}))
        self.inward = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.inward.load_cert_chain(_identity_as_pem(broker.data))
        self.outward = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.outward.check_hostname = False
        self.outward.verify_mode = ssl.CERT_NONE

    def take_traffic(self) -> Traffic:
        with self.lock:
            traffic, self.traffic = self.traffic, Traffic()
        return traffic


class _Forwarder(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        relay = self.server
        broker = relay.outward.wrap_socket(socket.create_connection(relay.upstream))
        with broker, contextlib.suppress(OSError), relay.inward.wrap_socket(self.request, server_side=True) as client:
            requests, replies = client.makefile("rb"), broker.makefile("rb")
            while request := _read_message(requests):
                with relay.lock:
                    relay.traffic.requests += 1
                    relay.traffic.uploaded_bytes += len(request)
                broker.sendall(request)
                client.sendall(_read_message(replies))


def _read_message(stream: BufferedIOBase) -> bytes:
    head, length = b"", 0
    while line := stream.readline():
        head += line
        if line == b"\r\n":
            return head + stream.read(length)
        if line.lower().startswith(b"content-length:"):
            length = int(line.partition(b":")[2])
    return b""


def _identity_as_pem(data: Path) -> Path:
    identity = json.loads((data / "identity.json").read_text())
    pem = data.with_name("relay.pem")
    pem.write_text(
        "".join(
            f"-----BEGIN {kind}-----\n{textwrap.fill(identity[field], 64)}\n-----END {kind}-----\n"
            for kind, field in (("PRIVATE KEY", "privateKey"), ("CERTIFICATE", "certificate"))
        )
    )
    return pem


@contextlib.contextmanager
def counting_relay(broker: Broker) -> Iterator[Relay]:
    with Relay(broker) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()
