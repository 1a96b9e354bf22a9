"""A proxy that reads the operator's requests, and spoils chosen ones on the way to the real API server."""

import contextlib
import http.client
import http.server
import json
import ssl
import threading
import time

LOSE_REPLY = "lose the reply"
HANG_UP = "hang up"
EXPIRED = {"type": "ERROR", "object": {"kind": "Status", "code": 410, "message": "too old resource version"}}


class Saboteur:
    """`on_write` may answer with a status code, LOSE_REPLY or a function to call in place of the reply.

    `on_event` may answer with HANG_UP, EXPIRED or the seconds by which the watch then falls behind.
    """

    def __init__(self, plane):
        self.on_write = self.on_event = lambda: None
        self.writes = self.faults = 0
        # That of the write which `on_write` is asked about.
        self.path = None
        self.lock = threading.Lock()
        self.upstream_port = plane.port
        self.upstream_tls = ssl.create_default_context(cafile=plane.folder / "ca.crt")
        self.listener = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relay)
        self.listener.saboteur = self
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(plane.folder / "server.crt", plane.folder / "server.key")
        self.listener.socket = tls.wrap_socket(
            self.listener.socket, server_side=True, do_handshake_on_connect=False
        )
        self.server = f"https://127.0.0.1:{self.listener.server_port}"
        threading.Thread(target=self.listener.serve_forever, daemon=True).start()

    def count(self, fault):
        self.faults += fault is not None
        return fault

    def close(self):
        self.listener.shutdown()
        self.listener.server_close()


class Relay(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.saboteur = self.server.saboteur
        self.upstream = http.client.HTTPSConnection(
            "127.0.0.1", self.saboteur.upstream_port, context=self.saboteur.upstream_tls
        )
        with contextlib.suppress(OSError, http.client.HTTPException), contextlib.closing(self.upstream):
            super().handle()

    def log_message(self, *_):
        pass

    def forward(self, body):
        self.upstream.request(self.command, self.path, body, dict(self.headers))
        return self.upstream.getresponse()

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        reply = self.forward(None)
        if "watch=true" not in self.path or reply.status != 200:
            return self.answer(reply.status, reply.read())
        self.send_response(200)
        self.send_header("Connection", "close")
        self.end_headers()
        for line in reply:
            fault = self.saboteur.count(self.saboteur.on_event())
            if fault == EXPIRED:
                self.wfile.write(json.dumps(EXPIRED).encode() + b"\n")
            if fault in (HANG_UP, EXPIRED):
                break
            time.sleep(fault or 0)
            self.wfile.write(line)

    def write(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = None
        if "/leases" not in self.path and "dryRun" not in self.path:
            with self.saboteur.lock:
                self.saboteur.writes += 1
                self.saboteur.path = self.path.partition("?")[0]
                fault = self.saboteur.count(self.saboteur.on_write())
        if isinstance(fault, int):
            return self.answer(fault, b'{"kind": "Status", "message": "sabotage"}')
        reply = self.forward(body)
        text = reply.read()
        if fault is None:
            return self.answer(reply.status, text)
        if callable(fault):
            fault()
        self.close_connection = True

    do_POST = do_PUT = do_PATCH = do_DELETE = write
