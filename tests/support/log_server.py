"""The part of a kubelet that serves logs, for the API server to call."""

import contextlib
import http.server
import ssl
import threading
import urllib.parse

from support.api import NODES

PIECE = 16384


class LogServer:
    """Serves `text` as every pod's log. While `answering` is clear, requests hang."""

    def __init__(self, plane, node, text):
        self.asked = threading.Event()
        self.answering = threading.Event()
        self.answering.set()
        owner = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                owner.asked.set()
                owner.answering.wait()
                query = urllib.parse.parse_qs(urllib.parse.urlsplit(self.path).query)
                # A runtime stores long lines in pieces, and the kubelet counts those.
                lines = text.encode().splitlines(keepends=True)
                pieces = [line[at : at + PIECE] for line in lines for at in range(0, len(line), PIECE)]
                with contextlib.suppress(OSError):
                    self.send_response(200)
                    self.end_headers()
                    self.wfile.write(b"".join(pieces[-int(query.get("tailLines", [0])[0]) :]))

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(plane.folder / "server.crt", plane.folder / "server.key")
        self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        status = {
            "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": self.server.server_port}},
        }
        plane.api.patch(f"{NODES}/{node}/status", {"status": status})

    def close(self):
        self.answering.set()
        self.server.shutdown()
        self.server.server_close()
