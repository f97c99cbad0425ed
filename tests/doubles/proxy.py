"""An HTTP proxy on loopback, which records what it is asked for and leads only to loopback."""

import socket
import socketserver
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy(socketserver.ThreadingTCPServer):
    """`sent` holds the bytes that clients have sent through it."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.sent = bytearray()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        data = self.request.recv(65536)
        self.server.sent += data
        method, target, _ = data.split(b" ", 2)
        if method == b"CONNECT":  # the stand-ins speak no TLS
            self.request.sendall(b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n")
            return
        port = urlsplit(target.decode()).port
        with socket.create_connection(("127.0.0.1", port)) as upstream, suppress(OSError):
            threading.Thread(target=self._copy_back, args=[upstream], daemon=True).start()
            while data:
                upstream.sendall(data)
                data = self.request.recv(65536)
                self.server.sent += data
            upstream.shutdown(socket.SHUT_RDWR)

    def _copy_back(self, upstream):
        with suppress(OSError):
            while data := upstream.recv(65536):
                self.request.sendall(data)
            self.request.shutdown(socket.SHUT_RDWR)
