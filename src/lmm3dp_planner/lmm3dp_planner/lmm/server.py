"""Requests to any OpenAI-compatible chat server, each within a bound."""

import os
import re
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from threading import Event, Thread

import httpx2
import openai
import pydantic
import socksio

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.lmm.dialect import TOO_LONG, Dialect
from lmm3dp_planner.lmm.messages import Completion, Reply, Request
from lmm3dp_planner.lmm.options import PREFIX, Options
from lmm3dp_planner.lmm.proxy import proxy_for, transport_through

DEFAULT_MODEL = "gpt-5.5"
RETRIES = 2  # by the client, after a timeout, a 429 or a 5xx

_BAD_REQUEST = (400, 413, 422)
_SPENT = (
    r"insufficient.(quota|credit|balance|funds)|exceeded your current quota|credit balance"
    r"|billing.hard.limit|budget.(has been )?exceeded"
)
_MORE_CONTEXT = (
    "Give the model a longer context (OLLAMA_CONTEXT_LENGTH, llama.cpp's -c, vLLM's "
    f"--max-model-len), or lower {PREFIX}IMAGE_SIZE."
)
_PROXY_FAILED = "cannot be reached. Check the proxy, or add the server to no_proxy."
_CONTEXT_STEP, _SMALLEST_CONTEXT, _MOST_CHARACTERS_A_TOKEN = 512, 256, 8
_PADDING = "1 2 3 4 5 6 7 8 9\n" * 4


class ChatServer:
    def __init__(self, model: str, options: Options | None = None) -> None:
        self.model = model or DEFAULT_MODEL
        self.options = options or Options.from_environment()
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
        self._proxy = proxy_for(url.scheme, url.host or "", url.port)
        self.where = f"The model server at {url.host}:{url.port}"
        if self._proxy:
            self.where += f", by way of {self._proxy.variable},"
        self._client = openai.OpenAI(
            api_key=self._key or "none",
            base_url=str(url),
            timeout=self.options.timeout,
            max_retries=RETRIES,
            http_client=httpx2.Client(
                transport=transport_through(self._proxy),
                follow_redirects=True,
                event_hooks={"response": [_no_retry_once_spent]},
            ),
        )
        self._deadline = self.options.timeout * (RETRIES + 1) + 10
        self.dialect = Dialect.first(self.options)

    def complete(self, request: Request, cancel: Event) -> Reply:
        """What the server's answers teach about it holds for the later requests too."""
        completion, self.dialect = self._negotiate(request, self.dialect, cancel)
        reply = completion.reply()
        if completion.system_fingerprint == "fp_ollama":  # it ignores the cap's newer name
            self.dialect = replace(self.dialect, cap_name="max_tokens")
        self._refuse_if_truncated(request, reply.prompt_tokens or 0, cancel)
        if reply.cut_off and not self.options.max_tokens:
            self.dialect = self.dialect.with_room_after(reply)
        return reply.model_copy(update={"text": self._redacted(reply.text)})

    def _negotiate(
        self, request: Request, dialect: Dialect, cancel: Event
    ) -> tuple[Completion, Dialect]:
        body = dialect.body(request, self.options)
        create = self._client.chat.completions.with_raw_response.create
        try:
            answer = self._within_bounds(lambda: create(model=self.model, **body).text, cancel)
        except openai.APIStatusError as error:
            guess = error.status_code in _BAD_REQUEST and not _is_spent(error.response)
            if other := dialect.conceding(request, error.response.text, guess):
                return self._negotiate(request, other, cancel)
            raise self._unavailable(self._explain_status(error.response)) from None
        except openai.OpenAIError as error:
            raise self._unavailable(self._explain_silence(error)) from None
        except socksio.SOCKSError:  # the client lets it through
            raise self._unavailable(_PROXY_FAILED) from None
        try:
            return Completion.model_validate_json(answer), dialect
        except pydantic.ValidationError:
            raise self._unavailable(
                f"sent no chat completion but {self._quoted(answer)}. "
                "Check OPENAI_BASE_URL, which usually ends in /v1."
            ) from None

    def _refuse_if_truncated(self, request: Request, read: int, cancel: Event) -> None:
        """Ollama drops the start of a prompt that is too long, and only its count shows that.

        A count that is low, or that looks like a context's size, is put to the proof: if a longer
        prompt counts no more, the server does not read it all.
        """
        low = read * _MOST_CHARACTERS_A_TOKEN < len(request.system) + len(request.user)
        round_ = (read + 4) % _CONTEXT_STEP <= 8
        if read < _SMALLEST_CONTEXT or not (low or round_):
            return
        longer = replace(request, system=_PADDING + request.system)
        completion, _ = self._negotiate(longer, replace(self.dialect, cap=16), cancel)
        if 0 < (completion.reply().prompt_tokens or 0) <= read:
            raise self._unavailable(
                f"read only {read:,} tokens of the prompt, and dropped the rest. {_MORE_CONTEXT}"
            )

    def _within_bounds(self, send: Callable[[], str], cancel: Event) -> str:
        """The client can be neither cancelled nor kept from waiting on a trickle of bytes."""
        future: Future[str] = Future()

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

    def _explain_status(self, response: httpx2.Response) -> str:
        status, said = response.status_code, response.text
        if _is_spent(response):
            return f"says that the key's quota is spent (HTTP {status}). Add credit to its account."
        if status in (401, 403):
            # The body is left out: servers quote parts of the key in it.
            return f"refused the key (HTTP {status}). Check OPENAI_API_KEY."
        if status == 407 or (self._proxy and status in (502, 503, 504)):
            advice = "Check the proxy, or add the server to no_proxy."
        elif status != 429 and re.search(TOO_LONG, said, re.I):
            advice = _MORE_CONTEXT
        elif self.options.reasoning_effort and re.search(r"reasoning|think", said, re.I):
            advice = f"Change or unset {PREFIX}REASONING_EFFORT."
        elif re.search(r"image|vision|multimodal", said, re.I) and status not in (404, 429):
            advice = "Choose a model that takes images."
        elif status == 429 or status >= 500:
            advice = "Try again later."
        else:
            advice = "Check model:= and OPENAI_BASE_URL."
        return f"answered HTTP {status} for {self.model!r}: {self._quoted(said)}. {advice}"

    def _explain_silence(self, error: openai.OpenAIError) -> str:
        if type(error) is not openai.APIConnectionError:
            return (
                f"did not answer in time. Raise {PREFIX}TIMEOUT from {self.options.timeout:g} s, "
                f"lower {PREFIX}REASONING_EFFORT, or choose a faster model."
            )
        if self._proxy:
            return _PROXY_FAILED
        return "cannot be reached. Start it, or check OPENAI_BASE_URL."

    def _unavailable(self, problem: str) -> Lmm3dpError:
        return Lmm3dpError(ErrorCode.MODEL_UNAVAILABLE, f"{self.where} {problem}")

    def _quoted(self, body: str) -> str:
        return repr(" ".join(self._redacted(body).split())[:300])

    def _redacted(self, text: str) -> str:
        # Local servers take a placeholder such as "none", which is no secret but may be a word.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _is_spent(response: httpx2.Response) -> bool:
    """Some servers call a limit per minute a quota too, but they say when to retry."""
    spent = response.status_code == 402 or re.search(_SPENT, response.text, re.I)
    return bool(spent) and not re.search(r"retry ?(in|after|delay)", response.text, re.I)


def _no_retry_once_spent(response: httpx2.Response) -> None:
    if response.status_code == 429:
        response.read()
        if _is_spent(response):
            response.headers["x-should-retry"] = "false"


def _misconfigured(problem: str) -> Lmm3dpError:
    return Lmm3dpError(ErrorCode.BAD_CONFIGURATION, f"{problem}. Set it, or use planner:=offline.")
