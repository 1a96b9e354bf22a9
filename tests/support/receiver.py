"""The far end of the webhook."""

import contextlib
import http.server
import json
import ssl
import threading
import time
from dataclasses import dataclass
from email.message import Message

SILENCE = "silence"
ENDLESS = "endless"


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes
    answer: int | str
    time: float

    @property
    def event(self):
        return json.loads(self.body)


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = receiver.answers.pop(0) if receiver.answers else receiver.answer
        receiver.requests.append(Request(self.command, self.path, self.headers, body, answer, time.time()))
        if answer == SILENCE:
            receiver.closing.wait()
        elif answer == ENDLESS:
            self.dribble()
        else:
            self.send_response(answer)
            self.send_header("Location", "/elsewhere")
            if receiver.retry_after:
                self.send_header("Retry-After", receiver.retry_after())
            self.send_header("Content-Length", "0")
            self.end_headers()

    def do_GET(self):
        self.do_POST()

    def do_CONNECT(self):
        """Plays a proxy, and the receiver at its tunnel's end."""
        self.server.tunnels.append(self.path)
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.request.dup(), server_side=True) as tunnel:
            Handler(tunnel, self.client_address, self.server)

    def dribble(self):
        with contextlib.suppress(OSError):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
            while not self.server.closing.wait(0.1):
                self.wfile.write(b"x")

    def log_message(self, *_):
        pass


class Receiver(http.server.ThreadingHTTPServer):
    """Gives `answers` in turn, and then always `answer`: a status code, SILENCE or ENDLESS."""

    def __init__(self, certificate=None, *, is_proxy=False):
        super().__init__(("127.0.0.1", 0), Handler)
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(f"{certificate}.crt", f"{certificate}.key")
            if not is_proxy:
                self.socket = self.tls.wrap_socket(self.socket, server_side=True)
        self.tunnels = []
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_port}/hook/s3cret?team=a%20b"
        self.answers = []
        self.answer = 204
        self.retry_after = None
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def accepted(self):
        return [request for request in self.requests if request.answer == 204]

    def events(self):
        return [request.event for request in self.accepted()]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
