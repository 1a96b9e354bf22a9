"""Serves, as a registry does, images that have a description for some architectures and no layers."""

import hashlib
import http.server
import json
import threading

OCI = "application/vnd.oci.image."


class ImageIndex:
    def __init__(self, architectures_by_name):
        self.content = {"/v2/": ("application/json", b"{}")}
        for name, architectures in architectures_by_name.items():
            manifests = [self.add_build(name, architecture) for architecture in architectures]
            self.add(name, "manifests", "index", {"schemaVersion": 2, "manifests": manifests}, tag="1")
        content = self.content

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                kind, body = content.get(self.path, ("text/plain", b""))
                self.send_response(200 if body else 404)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self.server.server_port}"

    def add(self, name, folder, kind, document, tag=None):
        body = json.dumps(document).encode()
        digest = "sha256:" + hashlib.sha256(body).hexdigest()
        self.content[f"/v2/{name}/{folder}/{tag or digest}"] = (f"{OCI}{kind}.v1+json", body)
        return {"mediaType": f"{OCI}{kind}.v1+json", "digest": digest, "size": len(body)}

    def add_build(self, name, architecture):
        platform = {"architecture": architecture, "os": "linux"}
        config = self.add(name, "blobs", "config", platform)
        manifest = {"schemaVersion": 2, "config": config, "layers": []}
        return self.add(name, "manifests", "manifest", manifest) | {"platform": platform}

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()
