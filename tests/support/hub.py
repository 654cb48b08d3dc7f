from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.background import InBackground


class RefusingHub(InBackground, HTTPServer):
    """A model hub that refuses every request, and keeps a list of them."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Refuse)
        self.requests = []
        url = f"http://127.0.0.1:{self.server_port}"
        self.variables = {"HF_ENDPOINT": url, "no_proxy": "127.0.0.1"}


class _Refuse(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        self.send_error(403)

    def do_GET(self):
        self.do_HEAD()
