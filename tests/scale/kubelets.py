"""One server plays the kubelets of all nodes."""

import contextlib
import http.server
import ssl
import threading

from scale.documents import DOCUMENTS, as_line, summary_of, with_judged_figures_only
from support.api import PODS
from support.fleet import exits, label_of, node_of, status_of


def report(pod, outcome):
    return ("PATCH", f"{PODS}/{pod['metadata']['name']}/status", {"status": status_of(pod, outcome)})


class Logs(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        # /containerLogs/NAMESPACE/POD/CONTAINER
        text = self.server.logs[self.path.split("/")[3]]
        self.send_response(200)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    def log_message(self, *_):
        pass


class Kubelets(http.server.ThreadingHTTPServer):
    def __init__(self, plane, every_figure):
        super().__init__(("127.0.0.1", 0), Logs)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(plane.folder / "server.crt", plane.folder / "server.key")
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.every_figure = every_figure
        self.logs = {}

    def handle_error(self, *_):
        """The API server is killed after each trial. The results show any log that went unread."""

    @contextlib.contextmanager
    def serving(self):
        threading.Thread(target=self.serve_forever).start()
        with self:
            try:
                yield self
            finally:
                self.shutdown()

    def passing(self, pod):
        """Writes the pod's log, and returns the request that ends it."""
        document = DOCUMENTS[label_of(pod, "test")](node_of(pod))
        if not self.every_figure:
            document = with_judged_figures_only(document)
        self.logs[pod["metadata"]["name"]] = f"{as_line(document)}\n".encode()
        return report(pod, exits(0, summary_of(document)))
