import threading
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, HTTPServer

import surehand


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)


def test_api_keeps_every_number_exact():
    body = {"id": 10**30 + 1, "rate": Decimal("0.12345678901234567890123"), "price": 19.99}
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        secrets = {"shop": {"value": "Zebra-horse-991", "origins": [origin]}}
        with surehand.Session(services={"shop": {"url": origin}}, secrets=secrets) as session:
            assert session.api("shop", "/notes", body=body).data.body == body
