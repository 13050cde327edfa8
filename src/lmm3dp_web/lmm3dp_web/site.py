"""The server behind every page: for this machine alone, and closed to other sites."""

import inspect
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Thread
from typing import Any, Self

import flask
import jinja2
import pydantic
from werkzeug.exceptions import HTTPException
from werkzeug.serving import WSGIRequestHandler, make_server

from lmm3dp_core.advice import command
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import describe_problems

HOST = "127.0.0.1"
# Any other name that leads here is another site's. The port is free, as a tunnel may change it.
OWN_HOSTS = [HOST, "localhost"]
MAX_BODY_BYTES, SOCKET_TIMEOUT = 65_536, 30
WAKING_PERIOD, CLOSING_TIMEOUT = 0.1, 10.0
HEADERS = {
    # In a frame, another site could lead a click onto a button.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

View = Callable[[], Any]


class Attention:
    """Whether a page has asked for something lately."""

    def __init__(self) -> None:
        self._asked = -float("inf")

    def renew(self) -> None:
        self._asked = time.monotonic()

    def __call__(self, seconds: float = 3.0) -> bool:
        return time.monotonic() - self._asked < seconds


class Site:
    """Serves from its making until `close`, each request in a thread of its own.

    A GET must not block: a browser has six connections to a host, and Stop needs one of them.
    """

    def __init__(self, port: int, stop: Callable[[], str], home: str = "run") -> None:
        self.url, self.closing = f"http://{HOST}:{port}", Event()
        self.watched = Attention()  # to any state
        self._workers: list[Thread] = []
        self._views: dict[tuple[str, str], View] = {("GET", ""): lambda: flask.redirect(f"/{home}")}
        self.page("run", "absent.html")
        self.page("teach", "absent.html")
        self.action("stop", stop)
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            raise Lmm3dpError(
                ErrorCode.BUSY, f"The port {port} is in use. Stop what uses it, or name another."
            ) from error
        with listener:
            self._server = make_server(
                HOST, port, self._app(), True, request_handler=_Quiet, fd=listener.fileno()
            )
        Thread(target=self._server.serve_forever, args=[0.1], daemon=True).start()

    def route(self, path: str, view: View, method: str = "GET") -> None:
        """`view` returns what a Flask view does. It replaces any before it at `path`."""
        self._views[method, path] = view

    def page(self, path: str, template: str, **values: Any) -> None:
        self.route(path, lambda: flask.render_template(template, **values))

    def state(self, path: str, read: Callable[..., Any]) -> None:
        """JSON for a page to poll. The query gives the arguments of `read`."""
        call = _checked(read)

        def view() -> Any:
            self.watched.renew()
            return flask.jsonify(call(flask.request.args.to_dict()))

        self.route(path, view)

    def data(self, path: str, read: Callable[..., bytes | None], kind: str) -> None:
        """Bytes of the media type `kind`, or no content."""
        call = _checked(read)

        def view() -> flask.Response:
            content = call(flask.request.args.to_dict())
            return flask.Response(content, 204 if content is None else 200, mimetype=kind)

        self.route(path, view)

    def action(self, path: str, act: Callable[..., str | None]) -> None:
        """A POST, whose JSON object gives the arguments of `act`. That returns a message."""
        call = _checked(act)
        self.route(path, lambda: {"message": call(flask.request.get_json()) or ""}, "POST")

    def repeat(self, work: Callable[[], None], pause: float, wanted: Callable[[], bool]) -> None:
        """In a thread of its own, for as long as it is `wanted` and the site is open."""

        def keep_on() -> None:
            while not self.closing.wait(WAKING_PERIOD):
                if wanted():
                    with suppress(Lmm3dpError):  # what it shows goes stale, and is marked so
                        work()
                    self.closing.wait(pause)

        self._workers.append(worker := Thread(target=keep_on, daemon=True))
        worker.start()

    def close(self) -> None:
        self.closing.set()
        for worker in self._workers:
            worker.join(CLOSING_TIMEOUT)
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _app(self) -> flask.Flask:
        app = flask.Flask(__package__)
        app.config.update(TRUSTED_HOSTS=OWN_HOSTS, MAX_CONTENT_LENGTH=MAX_BODY_BYTES)
        app.jinja_options = {"undefined": jinja2.StrictUndefined, "trim_blocks": True}
        app.add_template_global(lambda *words: command(*words).strip("`"), "command")
        app.before_request(_refuse_other_sites)
        app.after_request(_add_headers)
        app.register_error_handler(Lmm3dpError, _failure)
        app.register_error_handler(HTTPException, _refusal)
        # Flask takes no new rule once it has served, and pages are added later.
        app.add_url_rule("/", "home", self._dispatch)
        app.add_url_rule("/<path:path>", "views", self._dispatch, methods=["GET", "POST"])
        return app

    def _dispatch(self, path: str = "") -> Any:
        return (self._views.get((flask.request.method, path)) or flask.abort(404))()


class _Quiet(WSGIRequestHandler):
    timeout = SOCKET_TIMEOUT

    def log(self, *_message: Any) -> None:
        """A page polls several times a second."""


def _checked(function: Callable[..., Any]) -> Callable[[Any], Any]:
    """Calls `function` with the fields of a request, once they fit its annotations."""
    fields: dict[str, Any] = {
        name: (
            Any if each.annotation is each.empty else each.annotation,
            ... if each.default is each.empty else each.default,
        )
        for name, each in inspect.signature(function).parameters.items()
    }
    model = pydantic.create_model("Request", **fields)

    def call(given: Any) -> Any:
        try:
            arguments = vars(model.model_validate(given))
        except pydantic.ValidationError as error:
            flask.abort(400, describe_problems(error))
        return function(**arguments)

    return call


def _refuse_other_sites() -> None:
    """Another site may link to a page, and do no more. A browser names the origin of each POST."""
    request = flask.request
    own, origin = f"http://{request.host}", request.headers.get("Origin")
    foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    linked = request.headers.get("Sec-Fetch-Dest") == "document"
    if (origin != own and (origin or request.method == "POST")) or (foreign and not linked):
        flask.abort(403, "This server answers its own pages only.")


def _add_headers(response: flask.Response) -> flask.Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response


def _failure(error: Lmm3dpError) -> tuple[dict[str, str], int]:
    return {"error": error.code.name, "message": error.message}, 409


def _refusal(error: HTTPException) -> tuple[dict[str, str], int]:
    if error.code == 500:
        return {"error": ErrorCode.INTERNAL.name, "message": "The server's log has the cause."}, 500
    return {"error": error.name, "message": error.description or ""}, error.code or 400
