"""How real servers differ: in their replies, their limits, their errors and the way to them."""

import base64
import io
import json
import os
import socket
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread

import pytest
from PIL import Image

from chat_server import ChatServer, Raw, completion, following, in_turn, plan
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.library import load_library
from lmm3dp_planner.lmm.probe import probe
from lmm3dp_planner.lmm.proxy import proxy_for
from symbolic_kitchen import SymbolicKitchen

GRASP = ("grasp the duck",)
GOOD, DRAFT = json.dumps(plan(*GRASP)), json.dumps(plan("grasp the pan"))


@pytest.fixture(autouse=True)
def no_proxy_or_option(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("LMM3DP_MODEL_"):
            monkeypatch.delenv(name)


def first_plan():
    return SymbolicKitchen(duck="counter").loop("lmm", critic=False).first_plan("Get the duck.")


def rejection(message, status=400, **fields):
    return Raw(status, json.dumps({"error": {"message": message, **fields}}))


def counted(content, prompt_tokens, reply_tokens=80, finish_reason="stop", **fields):
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": reply_tokens}
    body = json.loads(completion(content, finish_reason).body) | {"usage": usage} | fields
    return Raw(200, json.dumps(body))


def cap_of(request):
    return request.body.get("max_completion_tokens") or request.body.get("max_tokens") or 0


def size_of(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size


def text(words):
    return {"type": "text", "text": words}


@pytest.mark.parametrize(
    "reply",
    [
        completion([{"type": "thinking", "thinking": [text(DRAFT)]}, text(GOOD)]),
        completion([{"type": "reasoning", "text": DRAFT}, text(GOOD[:9]), GOOD[9:]]),
        completion(None, reasoning_content=GOOD),
        completion("\n", reasoning=f"Perhaps {DRAFT}. No:\n```json\n{GOOD}\n```\n"),
        completion(GOOD, reasoning_content=DRAFT),
        completion(GOOD, reasoning={"summary": []}),
    ],
    ids=["parts", "split", "reasoning only", "after a draft", "beside a draft", "odd reasoning"],
)
def test_the_answer_is_found_wherever_the_server_puts_it(server, reply):
    server.answer = in_turn(reply)
    assert (first_plan().steps, len(server.requests)) == (GRASP, 1)


@pytest.mark.parametrize(
    "reply",
    [
        completion(None, reasoning_content=f"Perhaps {DRAFT}. But no, that is the pan."),
        completion(None, "length", reasoning_content=f"Perhaps {DRAFT}"),
        completion(None, reasoning_content=DRAFT, refusal="No."),
        completion([{"type": "thinking", "thinking": [text(DRAFT)]}]),
    ],
    ids=["retracted", "cut off", "refused", "a thinking part"],
)
def test_a_draft_is_no_answer(server, reply):
    server.answer = in_turn(reply)
    assert first_plan().error_code == ErrorCode.BAD_MODEL_REPLY


def two_images(request):
    return len(request.images) > 1


def over_2000(request):
    return cap_of(request) > 2000


@pytest.mark.parametrize(
    ("offends", "said"),
    [
        (over_2000, rejection("'max_completion_tokens' is too large: maximum context length 4096")),
        (over_2000, rejection("`inputs` tokens + `max_new_tokens` must be <= 4096", 422)),
        (over_2000, rejection("max_tokens: 16384 > 2000, which is the maximum allowed")),
        (over_2000, rejection("This request requires more credits, or fewer max_tokens.", 402)),
        (two_images, rejection("At most 1 image(s) may be provided in one request.")),
        (two_images, rejection("this model only supports one image", 500)),
        (lambda r: "max_completion_tokens" in r.body, rejection("unknown: max_completion_tokens")),
        (lambda r: len(r.body["messages"]) > 1, rejection("System role not supported")),
    ],
)
def test_a_named_limit_is_met_for_good_and_the_schema_stays(server, offends, said):
    server.answer = lambda request: said if offends(request) else GOOD
    loop = SymbolicKitchen(duck="counter").loop("lmm", critic=False)
    assert loop.first_plan("Get the duck.").steps == GRASP
    sent = len(server.requests)
    assert loop.first_plan("Get the duck.").steps == GRASP
    assert len(server.requests) == sent + 1
    assert "response_format" in server.requests[-1].body
    assert "You plan" in json.dumps(server.requests[-1].body)


def test_limits_that_the_server_does_not_name_are_found_by_trial(server):
    steps = following(*GRASP)
    server.answer = lambda r: Raw(400) if two_images(r) or over_2000(r) else steps(r)
    assert SymbolicKitchen(duck="counter").loop("lmm").run("Get the duck.").steps == GRASP
    last = server.requests[-1]
    assert [size_of(each) for each in last.images] == [(32, 24 + 8 + 24)]
    assert "from the top down: front, wrist" in last.text


def thinking_for(tokens):
    return lambda r: GOOD if cap_of(r) > tokens else counted("", 1200, cap_of(r), "length")


def test_the_cap_grows_for_a_model_that_thinks_long(server):
    server.answer = thinking_for(30_000)
    assert first_plan().steps == GRASP
    assert [cap_of(request) for request in server.requests] == [16_384, 65_536]


def test_a_cap_that_was_set_does_not_grow_and_the_error_names_it(server, monkeypatch):
    monkeypatch.setenv("LMM3DP_MODEL_MAX_TOKENS", "500")
    server.answer = thinking_for(600)
    assert "raise LMM3DP_MODEL_MAX_TOKENS" in first_plan().message
    assert [cap_of(request) for request in server.requests] == [500] * 3


def test_the_options_reach_the_request(server, monkeypatch):
    for name, value in {"REASONING_EFFORT": " Low", "IMAGE_SIZE": "100", "ONE_IMAGE": "1"}.items():
        monkeypatch.setenv(f"LMM3DP_MODEL_{name}", value)
    server.answer = in_turn(GOOD)
    probe("m", load_library(), ["front"])
    probe("m", load_library(), ["front", "wrist"])
    alone, joined = ([size_of(each) for each in request.images] for request in server.requests)
    assert (alone, joined) == ([(100, 75)], [(63, 100)])
    assert server.requests[0].body["reasoning_effort"] == "low"
    server.answer = in_turn(rejection("Unsupported parameter: reasoning_effort"))
    assert "unset LMM3DP_MODEL_REASONING_EFFORT" in first_plan().message


@pytest.mark.parametrize(
    ("name", "value"),
    [("TIMEOUT", "nan"), ("TIMEOUT", "2m"), ("MAX_TOKENS", "0"), ("IMAGESIZE", "512")],
)
def test_a_bad_option_is_named(server, monkeypatch, name, value):
    monkeypatch.setenv(f"LMM3DP_MODEL_{name}", value)
    with pytest.raises(Lmm3dpError, match=f"BAD_CONFIGURATION.*LMM3DP_MODEL_.*{name.lower()}"):
        first_plan()


@pytest.mark.parametrize(
    ("said", "requests", "advice"),
    [
        (rejection("Check your plan.", 429, code="insufficient_quota"), 1, "quota is spent"),
        (rejection("Your credit balance is too low."), 1, "quota is spent"),
        (Raw(402), 1, "quota is spent"),
        (rejection("You exceeded your current quota. Please retry in 9s.", 429), 3, "later"),
        (rejection("the request exceeds the available context size"), 2, "longer context"),
        (rejection("image input is not supported", 500), 3, "takes images"),
    ],
)
def test_what_no_other_request_would_cure_is_named(server, said, requests, advice):
    server.answer = in_turn(said)
    result = first_plan()
    assert (result.error_code, len(server.requests)) == (ErrorCode.MODEL_UNAVAILABLE, requests)
    assert advice in result.message


@pytest.mark.parametrize("read", [2048, 2050, 4096, 300])
def test_a_plan_made_from_part_of_the_prompt_is_not_run(server, read):
    server.answer = in_turn(counted(GOOD, read))
    result = first_plan()
    assert (result.error_code, result.steps) == (ErrorCode.MODEL_UNAVAILABLE, ())
    assert "OLLAMA_CONTEXT_LENGTH" in result.message


@pytest.mark.parametrize("counts", [(2048, 2100), (300, 1700), (0,), (None,), (1700,)])
def test_a_count_that_only_looks_truncated_does_no_harm(server, counts):
    server.answer = in_turn(*(counted(GOOD, count) for count in counts))
    assert (first_plan().steps, len(server.requests)) == (GRASP, len(counts))


def test_ollama_gets_the_cap_by_the_name_that_it_reads(server):
    server.answer = in_turn(counted("No JSON.", 1700, system_fingerprint="fp_ollama"), GOOD)
    assert first_plan().steps == GRASP
    assert "max_tokens" in server.requests[1].body


def test_the_probe_is_a_planning_request(server):
    server.answer = lambda r: rejection("At most 1 image") if two_images(r) else GOOD
    assert "the views are joined" in probe("eyes", load_library(), ["front", "wrist"])
    first = server.requests[0]
    assert (first.role, [size_of(each) for each in first.images]) == ("planner", [(640, 480)] * 2)
    server.answer = in_turn(plan(status="missing"))
    assert "for 'eyes'" in probe("eyes", load_library(), ["front"])
    server.answer = in_turn("I see a grey square.")
    with pytest.raises(Lmm3dpError, match="BAD_MODEL_REPLY"):
        probe("eyes", load_library(), ["front"])


# A proxy resolves the server's name itself, so this one is never looked up.
FAR_AWAY = "http://model.invalid:8000/v1"


@pytest.fixture
def closed_port():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield unheard.getsockname()[1]


@contextmanager
def socks_proxy_before(server, greeting=b"\x05\x00"):
    """It shakes hands as SOCKS 5 does, and then lets `server` answer."""

    class Handshake(StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            self.request.recv(512)
            self.wfile.write(greeting)
            if b"model.invalid" in self.request.recv(512):
                self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
                server.handler()(self.request, self.client_address, self.server)

    with ThreadingTCPServer(("127.0.0.1", 0), Handshake) as proxy:
        proxy.daemon_threads = True
        Thread(target=proxy.serve_forever, args=[0.01], daemon=True).start()
        yield proxy.server_address[1]
        proxy.shutdown()


@pytest.mark.parametrize("scheme", ["socks", "http", "nonsense"])
def test_a_server_on_this_machine_is_asked_directly(server, monkeypatch, closed_port, scheme):
    monkeypatch.setenv("all_proxy", f"{scheme}://127.0.0.1:{closed_port}/")
    server.answer = in_turn(GOOD)
    assert first_plan().steps == GRASP


def test_a_socks_proxy_is_used(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", FAR_AWAY)
    with ChatServer(in_turn(GOOD)) as server, socks_proxy_before(server) as port:
        monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{port}/")
        assert first_plan().steps == GRASP


def test_an_http_proxy_is_used_whatever_the_other_variables_hold(server, monkeypatch, closed_port):
    monkeypatch.setenv("OPENAI_BASE_URL", FAR_AWAY)
    monkeypatch.setenv("http_proxy", server.url.removeprefix("http://").removesuffix("/v1"))
    monkeypatch.setenv("all_proxy", f"socks4://127.0.0.1:{closed_port}")
    server.answer = in_turn(GOOD)
    assert first_plan().steps == GRASP
    assert server.requests[0].headers["Host"] == "model.invalid:8000"


def test_a_proxy_that_fails_is_named_without_its_password(server, monkeypatch, closed_port):
    monkeypatch.setattr("lmm3dp_planner.lmm.server.RETRIES", 0)
    monkeypatch.setenv("OPENAI_BASE_URL", FAR_AWAY)
    with socks_proxy_before(server, greeting=b"HTTP/1.1 400 No\r\n\r\n") as confused:
        for port in (closed_port, confused):
            monkeypatch.setenv("all_proxy", f"socks5://me:secret@127.0.0.1:{port}")
            message = first_plan().message
            assert "by way of all_proxy, cannot be reached" in message
            assert "secret" not in message
    monkeypatch.setenv("all_proxy", f"socks4://me:secret@127.0.0.1:{closed_port}")
    with pytest.raises(Lmm3dpError, match="all_proxy is no URL") as raised:
        first_plan()
    assert "secret" not in str(raised.value)


@pytest.mark.parametrize(
    ("host", "no_proxy", "direct"),
    [
        ("[::1]", "", True),
        ("gpu.lab.invalid", "localhost, .lab.invalid", True),
        ("gpu.lab.invalid", "*", True),
        ("192.0.2.7", "localhost,192.0.2.0/24", True),
        ("192.0.2.7", "localhost,192.0.2.8", False),
    ],
)
def test_no_proxy_takes_names_and_networks(monkeypatch, closed_port, host, no_proxy, direct):
    monkeypatch.setenv("https_proxy", f"127.0.0.1:{closed_port}")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert (proxy_for("https", host, 443) is None) == direct
