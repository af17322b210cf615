"""A model's HTTP endpoint on a local port, which misbehaves on request."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server = self.server
        server.requests.append((self.path, self.headers.get("Authorization"), body))
        fault = server.faults.pop(0) if server.faults else None
        status, headers, reply = (fault() if callable(fault) else fault) or (200, {}, server.reply(body))
        content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(score):
    """`faults` holds a (status, headers, body), or None for a good reply, for each of the next requests."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults = [], []
        server.reply = lambda body: {"scores": [score(text) for text in body["texts"]]}
        server.host = f"127.0.0.1:{server.server_port}"
        server.url = f"http://{server.host}/score"
        server.asked = lambda: [text for *_, body in server.requests for text in body["texts"]]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
