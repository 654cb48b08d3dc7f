"""A web server on loopback: a docs site with conditional requests, and a webhook's receiver."""

import hashlib
import mimetypes
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.background import InBackground


def page(title, text, *links):
    nav = "".join(f'<a href="{link}">Go</a>' for link in links)
    return (
        f"<title>{title}</title><nav>{nav}</nav><main><h1>{title}</h1><p>{text}</p></main>"
        "<footer>Made with Sitemaker.</footer>"
    )


class WebSite(InBackground, ThreadingHTTPServer):
    """A page is its text, or a status, or a status with headers."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.pages, self.served, self.posted = {}, [], []
        self.is_down = False

    def model_name(self):
        return [path for path, _ in self.served]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        found = 503 if self.server.is_down else self.server.pages.get(self.path, 404)
        if not isinstance(found, str):
            return self._answer(*found) if isinstance(found, tuple) else self._answer(found)
        tag = f'"{hashlib.sha256(found.encode()).hexdigest()}"'
        if self.headers["If-None-Match"] == tag:
            return self._answer(304)
        kind = "text/markdown" if self.path.endswith(".md") else mimetypes.guess_type(self.path)[0]
        kind = "text/html" if found.startswith("<title>") else kind
        return self._answer(200, {"ETag": tag, "Content-Type": f"{kind}; charset=utf-8"}, found)

    do_HEAD = do_GET  # noqa: N815

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        if not self.server.is_down:
            self.server.posted.append(body)
        self._answer(503 if self.server.is_down else 200)

    def _answer(self, status, headers=None, text=""):
        self.server.served.append((self.path, status))
        self.send_response(status)
        for name, value in {"Content-Length": len(text.encode()), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
