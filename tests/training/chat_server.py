"""An OpenAI-compatible chat endpoint on loopback, for the tests."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from training.llm import Endpoint


class ChatServer(ThreadingHTTPServer):
    """Answers with `reply(messages)`: a text, a status, a choice as a dict, or a raw body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.flags = ["--llm-url", self.url, "--llm-model", "test"]
        self.reply = lambda messages: messages[-1]
        self.bodies = []
        self.keys = []

    def endpoint(self, **fields):
        return Endpoint(**{"url": self.url, "model": "test", "retries": 0, **fields})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.keys.append(self.headers["Authorization"].removeprefix("Bearer "))
        status, reply = 200, self.server.reply([turn["content"] for turn in body["messages"]])
        if isinstance(reply, int):
            status, reply = reply, json.dumps({"error": f"no, {self.server.keys[-1]}"}).encode()
        if isinstance(reply, str):
            reply = {"message": {"content": reply}, "finish_reason": "stop"}
        if isinstance(reply, dict):
            reply = json.dumps({"choices": [reply]}).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(reply)))
            self.send_header("Retry-After-Ms", "1")
            self.send_header("Location", self.server.url + "/elsewhere")
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *_):
        pass


def serve(monkeypatch, tmp_path):
    """The body of a fixture: a running server, an empty cache and no settings from outside."""
    monkeypatch.setenv("SENTEX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name in ("URL", "MODEL", "KEY"):
        monkeypatch.delenv(f"SENTEX_LLM_{name}", raising=False)
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
