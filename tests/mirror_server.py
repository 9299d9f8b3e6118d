"""A server like NLM's on the loopback address, which can be told to fail."""

import gzip
import hashlib
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, files = self.path.removeprefix("/"), self.server.files
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.requests.append((path, start))
        fault = (self.server.faults.get(path) or [None]).pop(0)
        if path.endswith("/"):
            names = [name.removeprefix(path) for name in files if name.startswith(path)]
            files = {path: "\n".join(f'<a href="{name}">{name}</a>' for name in names).encode()}
        if isinstance(fault, int) or path not in files or (start and start >= len(files[path])):
            return self.send_error(fault or (416 if path in files else 404))
        start *= fault != "no ranges"
        body = files[path][start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write({"cut": body[: len(body) // 2], "garbled": body[::-1]}.get(fault, body))

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.faults, self.requests = {}, {}, []

    def add(self, path, xml):
        self.files[path] = content = gzip.compress(xml)
        checksum = hashlib.md5(content).hexdigest()
        self.files[f"{path}.md5"] = f"MD5({path.partition('/')[2]})= {checksum}\n".encode()


@contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
