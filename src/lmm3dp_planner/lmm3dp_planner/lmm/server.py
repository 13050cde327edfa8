"""Requests to any OpenAI-compatible chat server, each within a bound."""

import base64
import io
import os
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from threading import Event, Thread
from typing import Any

import openai
import pydantic
from PIL import Image

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import StrictModel

DEFAULT_MODEL = "gpt-5.5"
MAX_REPLY_TOKENS = 4096  # a reasoning model thinks within this too
TIMEOUT = 120.0
RETRIES = 2  # by the client, after a timeout, a 429 or a 5xx


@dataclass(frozen=True)
class Request:
    role: str  # planner, critic or lesson
    system: str
    user: str
    images: dict[str, bytes]  # JPEG, by camera
    schema: dict[str, Any]


class Reply(StrictModel):
    text: str
    cut_off: bool = False
    prompt_tokens: int | None = None
    reply_tokens: int | None = None


class ChatServer:
    def __init__(self, model: str, timeout: float = TIMEOUT) -> None:
        self.model = model or DEFAULT_MODEL
        self._key = os.environ.get("OPENAI_API_KEY", "").strip()
        base_url = os.environ.get("OPENAI_BASE_URL", "").strip()
        if not (self._key or base_url):
            raise _misconfigured("The lmm planner needs OPENAI_API_KEY or OPENAI_BASE_URL")
        if not (self._key.isascii() and self._key.isprintable()):
            raise _misconfigured("OPENAI_API_KEY holds a character that no key has")
        try:
            url = pydantic.HttpUrl(base_url or "https://api.openai.com/v1")
        except pydantic.ValidationError:
            raise _misconfigured(
                "OPENAI_BASE_URL is no URL like http://localhost:8000/v1"
            ) from None
        self._where = f"The model server at {url.host}:{url.port}"
        self._client = openai.OpenAI(
            api_key=self._key or "none", base_url=str(url), timeout=timeout, max_retries=RETRIES
        )
        self._deadline = timeout * (RETRIES + 1) + 10
        self._dialect = 0

    def complete(self, request: Request, cancel: Event) -> Reply:
        """A server that rejects the options is asked again, and from then on, with fewer."""
        limit = {"max_completion_tokens": MAX_REPLY_TOKENS}
        schema = {"name": request.role, "schema": request.schema, "strict": True}
        dialects: list[dict[str, Any]] = [
            limit | {"response_format": {"type": "json_schema", "json_schema": schema}},
            limit,
            {"max_tokens": MAX_REPLY_TOKENS},
        ]
        for dialect in range(self._dialect, len(dialects)):
            try:
                reply = self._within_bounds(self._sender(request, dialects[dialect]), cancel)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                problem = self._explain(error)
            except openai.OpenAIError as error:
                problem = self._explain(error)
                break
            else:
                self._dialect = dialect
                return reply
        raise Lmm3dpError(ErrorCode.MODEL_UNAVAILABLE, f"{self._where} {problem}")

    def probe(self) -> str:
        """Asks about one small image, which tries the address, the key, the model and its sight."""
        jpeg = io.BytesIO()
        Image.new("RGB", (64, 64), "red").save(jpeg, "JPEG")
        schema = {"type": "object", "properties": {}, "required": [], "additionalProperties": False}
        request = Request(
            "probe", "You answer in JSON.", "Say {}.", {"test": jpeg.getvalue()}, schema
        )
        began = time.monotonic()
        self.complete(request, Event())
        return f"{self._where} answered for {self.model!r} in {time.monotonic() - began:.1f} s"

    def _sender(self, request: Request, options: dict[str, Any]) -> Callable[[], Reply]:
        content: list[Any] = []
        for camera, jpeg in request.images.items():
            url = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
            content += [
                _text(f"The {camera} camera:"),
                {"type": "image_url", "image_url": {"url": url}},
            ]
        messages: list[Any] = [
            {"role": "system", "content": request.system},
            {"role": "user", "content": [*content, _text(request.user)]},
        ]
        create = self._client.chat.completions.with_raw_response.create
        return lambda: self._read(create(model=self.model, messages=messages, **options).text)

    def _within_bounds(self, send: Callable[[], Reply], cancel: Event) -> Reply:
        """The client can be neither cancelled nor kept from waiting on a trickle of bytes."""
        future: Future[Reply] = Future()

        def work() -> None:
            try:
                future.set_result(send())
            except Exception as error:
                future.set_exception(error)

        raise_if_cancelled(cancel)
        Thread(target=work, daemon=True).start()
        deadline = time.monotonic() + self._deadline
        while not wait([future], timeout=0.05).done:
            raise_if_cancelled(cancel)
            if time.monotonic() > deadline:
                raise openai.OpenAIError
        return future.result()

    def _read(self, body: str) -> Reply:
        try:
            completion = _Completion.model_validate_json(body)
        except pydantic.ValidationError:
            raise Lmm3dpError(
                ErrorCode.MODEL_UNAVAILABLE,
                f"{self._where} sent no chat completion but {self._redacted(body)[:120]!r}. "
                "Check OPENAI_BASE_URL, which usually ends in /v1.",
            ) from None
        choice, usage = completion.choices[0], completion.usage or _Usage()
        return Reply(
            text=self._redacted(choice.message.content or choice.message.refusal or ""),
            cut_off=choice.finish_reason == "length",
            prompt_tokens=usage.prompt_tokens,
            reply_tokens=usage.completion_tokens,
        )

    def _explain(self, error: openai.OpenAIError) -> str:
        if isinstance(error, openai.AuthenticationError | openai.PermissionDeniedError):
            # The body is left out: servers quote parts of the key in it.
            return f"refused the key (HTTP {error.status_code}). Check OPENAI_API_KEY."
        if isinstance(error, openai.APIStatusError):
            advice = "Check model:= and OPENAI_BASE_URL."
            if error.status_code == 429 or error.status_code >= 500:
                advice = "Try again later."
            said = " ".join(self._redacted(error.response.text).split())[:300]
            return f"answered HTTP {error.status_code} for {self.model!r}: {said!r}. {advice}"
        if type(error) is openai.APIConnectionError:
            return "cannot be reached. Start it, or check OPENAI_BASE_URL."
        return "did not answer in time. Check its load, or choose a faster model."

    def _redacted(self, text: str) -> str:
        # Local servers take a placeholder such as "none", which is no secret but may be a word.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


class _Message(pydantic.BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(pydantic.BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(pydantic.BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(pydantic.BaseModel):
    """The client does not check a body, and compatible servers leave fields out."""

    choices: list[_Choice] = pydantic.Field(min_length=1)
    usage: _Usage | None = None


def _text(text: str) -> dict[str, str]:
    return {"type": "text", "text": text}


def _misconfigured(problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"{problem}. Set it, or use planner:=offline.")
