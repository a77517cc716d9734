"""A stand-in for OpenAI on loopback. It prints its address, and then each reply as a line of JSON."""

import argparse
import json
import sys
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from model import SCRIPTED_PORT

from . import chat_completions, responses

ROUTES = {"/v1/chat/completions": chat_completions.respond, "/v1/responses": responses.respond}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        if self.path not in ROUTES:
            self.send_error(404, f"The scripted model serves only {' and '.join(ROUTES)}")
            return
        reply, body = ROUTES[self.path](json.loads(self.rfile.read(int(self.headers["content-length"]))))
        tell(json.dumps(asdict(reply)))
        if isinstance(body, list):
            self.send("text/event-stream", "".join(f"data: {json.dumps(event)}\n\n" for event in body))
        else:
            self.send("application/json", json.dumps(body))

    def send(self, content_type: str, text: str) -> None:
        self.send_response_only(200)
        self.send_header("content-type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())


def tell(line: str) -> None:
    """In one write, so that the lines of two threads do not mix."""
    sys.stdout.write(f"{line}\n")
    sys.stdout.flush()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=SCRIPTED_PORT, help="0 takes a free one")
    server = ThreadingHTTPServer(("127.0.0.1", parser.parse_args().port), Handler)
    tell(f"http://127.0.0.1:{server.server_port}/v1")
    server.serve_forever()
