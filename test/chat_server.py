"""A loopback stand-in for an OpenAI-compatible chat server."""

import json
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

HANG = object()  # an answer that never comes


@dataclass
class Raw:
    """An answer with its own HTTP status and body."""

    status: int
    body: str = '{"error": {"message": "no"}}'


@dataclass
class Request:
    body: dict
    headers: dict = field(default_factory=dict)

    @property
    def role(self):
        system = self.body["messages"][0]["content"]
        roles = {"You plan": "planner", "You check": "critic", "You keep": "lesson"}
        return next(role for opening, role in roles.items() if system.startswith(opening))

    @property
    def images(self):
        parts = self.body["messages"][1]["content"]
        return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]

    @property
    def text(self):
        """Everything but the images."""
        system, user = (message["content"] for message in self.body["messages"])
        return "\n".join([system, *(part.get("text", "") for part in user)])


def plan(*steps, status=None, message="", skill=None):
    status = status or ("act" if steps else "done")
    return {"scene": "", "reasoning": "", "status": status, "steps": steps} | {
        "message": message,
        "skill": skill,
    }


def verdict(objection=""):
    return {"scene": "", "reason": objection or "It can.", "feasible": not objection}


def completion(content, finish_reason="stop", **message):
    choice = {"finish_reason": finish_reason, "message": {"content": content, **message}}
    usage = {"prompt_tokens": 1200, "completion_tokens": 80}
    return Raw(200, json.dumps({"choices": [choice], "usage": usage}))


def following(*steps):
    """A model that plans these steps, less those already run, and whose critic agrees."""

    def answer(request):
        if request.role == "planner":
            return plan(*steps[request.text.count(": ran to its end") :])
        return verdict() if request.role == "critic" else {"lesson": "A lesson."}

    return answer


def in_turn(*answers):
    """A model that gives these answers, and then the last for ever."""
    waiting = list(answers)
    return lambda _: waiting.pop(0) if len(waiting) > 1 else waiting[0]


class ChatServer:
    """`answer(request)` gives a reply's text, a dict to send as its JSON, a `Raw` or `HANG`."""

    def __init__(self, answer=None):
        self.answer = answer
        self.requests = []
        self._closing = Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), self.handler())
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def handler(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                server.requests.append(request := Request(body, dict(self.headers)))
                answer = server.answer(request)
                if answer is HANG:
                    server._closing.wait(60)
                    return
                if not isinstance(answer, Raw):
                    answer = completion(answer if isinstance(answer, str) else json.dumps(answer))
                self.send_response(answer.status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Retry-After-Ms", "1")
                self.end_headers()
                self.wfile.write(answer.body.encode())

            def log_message(self, *_):
                pass

        return Handler
