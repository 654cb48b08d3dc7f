"""A loopback relay in front of an IMAP server, which can drop a connection at a chosen moment."""

import re
import select
import socket
import socketserver
from contextlib import suppress
from dataclasses import replace

from tests.support.background import InBackground


class Relay(InBackground, socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, account):
        super().__init__(("127.0.0.1", 0), _Pump)
        self.target = ("127.0.0.1", account.port)
        self.account = replace(account, port=self.server_address[1])
        self.traffic = b""
        self.trigger = None
        self.cuts = 0

    def cut_once_at(self, pattern):
        """Swallow the first packet that matches, in either direction, and hang up."""
        self.trigger = re.compile(pattern)

    def to_server(self, packet):
        return packet

    def to_client(self, packet):
        return packet


class _Pump(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with socket.create_connection(relay.target) as target, suppress(OSError):
            ends = [self.request, target]
            while packet := (origin := select.select(ends, [], [])[0][0]).recv(65536):
                relay.traffic += packet
                if relay.trigger and relay.trigger.search(packet):
                    relay.trigger = None
                    relay.cuts += 1
                    return
                if origin is self.request:
                    target.sendall(relay.to_server(packet))
                else:
                    self.request.sendall(relay.to_client(packet))
