"""A client that costs little CPU, since it shares the machine with what is measured."""

import contextlib
import http.client
import json
import re
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor

CONNECTIONS = 8
# That of `burnin`.
PAGE = 250
METADATA_ONLY = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1"


class Wire:
    """One connection for each thread that uses it."""

    def __init__(self, plane, token=None):
        self.port = plane.port
        self.tls = ssl.create_default_context(cafile=plane.folder / "ca.crt")
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        if not token:
            self.tls.load_cert_chain(*plane.admin.values())
        self.local = threading.local()

    def connect(self):
        return http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls)

    def send(self, method, path, body):
        if not hasattr(self.local, "connection"):
            self.local.connection = self.connect()
        kind = "application/merge-patch+json" if method == "PATCH" else "application/json"
        self.local.connection.request(method, path, json.dumps(body), self.headers | {"Content-Type": kind})
        reply = self.local.connection.getresponse()
        text = reply.read()
        assert reply.status < 300, f"{method} {path}: {text}"

    def send_all(self, sequences):
        """The requests of one sequence go in order."""
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            list(pool.map(lambda requests: [self.send(*request) for request in requests], sequences))

    def pages(self, query):
        """Yields a list's pages undecoded. `query` ends in ? or &."""
        token = ""
        with contextlib.closing(self.connect()) as connection:
            while True:
                connection.request("GET", f"{query}limit={PAGE}&continue={token}", headers=self.headers)
                reply = connection.getresponse()
                text = reply.read()
                assert reply.status == 200, text
                yield text
                # The list's metadata comes first for built-in resources, and last for ours.
                found = re.search(rb'"continue":"([^"]+)"', text[:1024] + text[-1024:])
                if not found:
                    return
                token = found[1].decode()

    @contextlib.contextmanager
    def watching(self, path, on_event, accept="application/json"):
        """A busy server hangs up on a watch that falls behind, so it resumes."""
        connection, done = self.connect(), threading.Event()

        def follow():
            version = "0"
            while not done.is_set():
                query = f"&watch=true&timeoutSeconds=2&resourceVersion={version}"
                connection.request("GET", path + query, headers={"Accept": accept})
                for event in map(json.loads, connection.getresponse()):
                    if event["type"] == "ERROR":
                        version = "0"
                        continue
                    version = event["object"]["metadata"]["resourceVersion"]
                    on_event(event["type"], event["object"])

        thread = threading.Thread(target=follow)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
