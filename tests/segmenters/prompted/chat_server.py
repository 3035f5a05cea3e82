"""An OpenAI-compatible server on loopback, whose model is a rule on each unit's text."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    headers: dict
    body: dict

    @property
    def window(self):
        asked = [m["content"] for m in self.body["messages"] if m["content"].startswith('{"')]
        return json.loads(asked[-1])

    @property
    def labels(self):
        lines = self.body["messages"][0]["content"].splitlines()
        return [line[2:].partition(":")[0] for line in lines if line.startswith("- ")]


def label_of(text, labels):
    return labels[0] if text.startswith(("Let", "Wait", "First", "Now")) else labels[1]


def valid_reply(request):
    units = request.window["units"]
    return json.dumps({number: label_of(text, request.labels) for number, text in units.items()})


class ChatServer(ThreadingHTTPServer):
    """`answer` gives a request's reply, (status, body, headers), or None to hang up."""

    request_queue_size = 128

    def __init__(self, delay=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.delay, self.answer, self.models, self.requests = delay, valid_reply, ["rule"], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        request = Request({name.lower(): value for name, value in self.headers.items()}, body)
        self.server.requests.append(request)
        time.sleep(self.server.delay)
        answer = self.server.answer(request)
        if isinstance(answer, str):
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            answer = 200, {"choices": [{"message": {"content": answer}}], "usage": usage}
        if answer:
            self.send(*answer)

    def send(self, status, body, headers=()):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "retry-after-ms": "1"}
        for name, value in (usual | dict(headers) | {"content-length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
