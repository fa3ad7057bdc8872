"""A file server on loopback that can be told to misbehave."""

import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    """`drop_after` cuts every response at that many bytes. After `budget` bytes in all, it answers 503."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.asked, self.sent = {}, [], 0
        self.ranges, self.drop_after, self.budget = True, None, None


class FileHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, name = self.server, self.path.partition("?")[0].lstrip("/")
        server.asked.append(name)
        if server.budget is not None and server.sent >= server.budget:
            return self.send_error(503)
        if name not in server.files:
            return self.send_error(404)
        whole = body = server.files[name]
        span = server.ranges and re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if span and int(span[1]) >= len(whole):
            return self.send_error(416)
        self.send_response(206 if span else 200)
        if span:
            start = int(span[1])
            body = whole[start : int(span[2] or len(whole)) + 1]
            self.send_header("Content-Range", f"bytes {start}-{start + len(body) - 1}/{len(whole)}")
        if whole.startswith(b"<html>"):
            self.send_header("Content-Type", "text/html")
        self.send_header("ETag", f'"{zlib.crc32(whole)}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        body = body[: server.drop_after]
        server.sent += len(body)
        with suppress(ConnectionError):
            self.wfile.write(body)
        return None

    def log_message(self, *_):
        pass


@contextmanager
def running_mirror(handler=FileHandler):
    with Mirror(handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
