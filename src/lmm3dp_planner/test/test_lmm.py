import base64
import io
import json
import logging
from threading import Event

import pytest
from PIL import Image

from chat_server import HANG, Raw, completion, following, in_turn, plan, verdict
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_planner.factory import choose_planner
from lmm3dp_planner.lmm.model import Model
from lmm3dp_planner.lmm.planner import LmmPlanner
from lmm3dp_planner.lmm.server import DEFAULT_MODEL, ChatServer
from lmm3dp_planner.memory import Memory, new_lesson
from lmm3dp_planner.proposals import load_proposals
from symbolic_kitchen import SymbolicKitchen

WASH = ("grasp the pineapple", "place it in the sink", "turn on the faucet")
KEY = "sk-test-0123456789abcdef"
GOOD = json.dumps(plan("grasp the duck"))


def test_a_task_completes_with_images_and_the_critic_never_gets_the_instruction(server):
    steps = following(*WASH)

    def leaky(request):
        told = {"reasoning": "for Grandma", "message": "for Grandma", "scene": "for Grandma"}
        return steps(request) | (told if request.role == "planner" else {})

    server.answer = leaky
    Memory().add(new_lesson("Wash fruit well for Grandma."))
    kitchen = SymbolicKitchen(pineapple="counter")

    result = kitchen.loop("lmm").run("Wash the pineapple for Grandma.")

    assert (result.outcome, result.steps, result.planner) == ("done", WASH, "lmm")
    assert [r.role for r in server.requests] == ["planner", "critic"] * 3 + ["planner"]
    for request in server.requests:
        assert request.body["model"] == DEFAULT_MODEL
        assert len(request.images) == 2
        header, data = request.images[0].split(",")
        assert header == "data:image/jpeg;base64"
        assert Image.open(io.BytesIO(base64.b64decode(data))).size == (32, 24)
        assert ("Grandma" in request.text) == (request.role == "planner")
        assert ("wash" in request.text.lower()) == (request.role == "planner")
    assert len({request.images[0] for request in server.requests}) == 4


def test_the_planner_is_told_how_each_step_ended(server):
    server.answer = following("grasp the duck")
    kitchen = SymbolicKitchen(duck="counter", mishaps={1: ErrorCode.GRASP_MISSED})
    assert kitchen.loop("lmm", critic=False).run("Pick up the duck.").success
    last = server.requests[-1].text
    assert "1. grasp the duck: failed with GRASP_MISSED\n2. grasp the duck: ran to" in last
    assert "The gripper is holding something." in last


def test_a_critique_goes_back_to_the_planner_and_becomes_a_lesson(server):
    server.answer = in_turn(
        plan("close the left drawer", "close the right drawer"),
        verdict("The left drawer is closed already."),
        plan("close the right drawer"),
        verdict(),
        plan(),
        {"lesson": "Close only the drawers that are open."},
    )
    feedback = []
    loop = SymbolicKitchen(right_drawer="open").loop("lmm")
    result = loop.run("Close all the drawers.", report=feedback.append)

    assert result.steps == ("close the right drawer",)
    assert "closed already" in server.requests[2].text
    assert feedback[-1].critique == "The left drawer is closed already."
    (lesson,) = Memory().lessons()
    assert (lesson.text, lesson.origin) == ("Close only the drawers that are open.", "critique")


def test_a_critique_is_no_lesson_if_the_task_fails(server):
    server.answer = in_turn(plan("grasp the pan"), verdict("No pan."), plan(status="missing"))
    assert SymbolicKitchen().loop("lmm").run("Pick up the pan.").outcome == "missing"
    assert Memory().lessons() == []


def test_the_rounds_with_the_critic_are_bounded(server):
    server.answer = lambda r: plan("grasp the pan") if r.role == "planner" else verdict("No pan.")
    result = SymbolicKitchen().loop("lmm").run("Pick up the pan.")
    assert (result.error_code, result.steps) == (ErrorCode.PLAN_REJECTED, ())
    assert len(server.requests) == 6


@pytest.mark.parametrize(
    ("steps", "objection"),
    [
        (["juggle the duck"], "no step of the library"),
        (["grasp the banana"], "no step of the library"),
        (["grasp the duck", "place it in the sink as Grandma asked"], "no step of the library"),
        (["place it in the sink"], "the gripper is empty"),
        (["grasp the duck", "open the left drawer"], "the gripper is full"),
    ],
)
def test_the_library_rejects_a_plan_before_any_critic_sees_it(server, steps, objection):
    server.answer = in_turn(plan(*steps))
    result = SymbolicKitchen(duck="counter").loop("lmm").run("Go.")
    assert (result.error_code, result.steps) == (ErrorCode.PLAN_REJECTED, ())
    assert {request.role for request in server.requests} == {"planner"}
    assert objection in server.requests[1].text


def test_a_needed_skill_is_proposed_and_nothing_moves(server):
    skill = {"name": "Click", "purpose": "Press the stove's button."}
    server.answer = in_turn(plan(status="needs_skill", skill=skill))
    result = SymbolicKitchen().loop("lmm").run("Turn on the stove.")
    assert (result.error_code, result.steps) == (ErrorCode.SKILL_MISSING, ())
    assert "docs/teaching.md" in result.message
    assert [proposal.name for proposal in load_proposals()] == ["click"]


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{GOOD}\n```",
        f"Here is the plan: {GOOD} Good luck!",
        f"For the set {{duck}}: {GOOD} :-{{",
        {key: value for key, value in plan("grasp the duck").items() if key != "skill"},
        f"<think>Perhaps {json.dumps(plan('grasp the pan'))}</think>\n{GOOD}",
        plan("Grasp the  Duck.", status="ACT") | {"confidence": 1},
    ],
)
def test_a_sound_reply_is_read_whatever_surrounds_it(server, reply):
    server.answer = in_turn(reply)
    loop = SymbolicKitchen(duck="counter").loop("lmm", critic=False)
    assert loop.first_plan("Pick up the duck.").steps == ("grasp the duck",)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "reply",
    [
        "",
        completion(None),
        completion(None, refusal="I cannot help with that."),
        completion(GOOD, "length"),
        GOOD[:-20],
        f"<think>{GOOD}",
        "First grasp the duck.",
        f"{GOOD} or else {json.dumps(plan())}",
        '{"a":' * 5000,
        {"steps": "grasp the duck"},
        plan("grasp the duck", status="done"),
        plan(status="act"),
        plan(status="needs_skill"),
        plan(status="needs_skill", skill={"name": "../../click", "purpose": "Escape."}),
    ],
    ids=lambda reply: str(reply)[:30],
)
def test_an_unusable_reply_is_asked_again_and_never_moves_the_arm(server, reply):
    server.answer = in_turn(reply)
    loop = SymbolicKitchen(duck="counter").loop("lmm", critic=False)
    result = loop.run("Pick up the duck.")
    assert (result.error_code, result.steps) == (ErrorCode.BAD_MODEL_REPLY, ())
    assert len(server.requests) == 3
    assert "could not be used" in server.requests[1].text

    server.answer = in_turn(reply, GOOD, plan())
    assert loop.run("Pick up the duck.").steps == ("grasp the duck",)


def test_an_unusable_verdict_is_no_approval(server):
    server.answer = in_turn(GOOD, "Looks fine to me.")
    result = SymbolicKitchen(duck="counter").loop("lmm").run("Pick up the duck.")
    assert (result.error_code, result.steps) == (ErrorCode.BAD_MODEL_REPLY, ())


@pytest.mark.parametrize(
    ("answer", "requests", "advice"),
    [
        (Raw(400), 5, "HTTP 400"),
        (Raw(401), 1, "OPENAI_API_KEY"),
        (Raw(404), 1, "model:="),
        (Raw(429), 3, "later"),
        (Raw(500), 3, "later"),
        (Raw(200, "<html>Welcome</html>"), 1, "/v1"),
        (Raw(200, '{"choices": []}'), 1, "/v1"),
    ],
)
def test_a_failing_server_gets_bounded_retries_and_a_named_error(server, answer, requests, advice):
    server.answer = in_turn(answer)
    result = SymbolicKitchen(duck="counter").loop("lmm").run("Pick up the duck.")
    assert (result.error_code, result.steps) == (ErrorCode.MODEL_UNAVAILABLE, ())
    assert advice in result.message
    assert len(server.requests) == requests


def test_a_passing_failure_is_ridden_out(server):
    server.answer = in_turn(Raw(429), Raw(500), plan())
    assert SymbolicKitchen().loop("lmm").run("Close the drawers.").outcome == "already_done"


@pytest.mark.parametrize("option", ["response_format", "max_completion_tokens"])
def test_an_option_that_the_server_rejects_is_dropped_for_good(server, option):
    steps = following(*WASH)
    server.answer = lambda request: Raw(400) if option in request.body else steps(request)
    assert SymbolicKitchen(pineapple="counter").loop("lmm").run("Wash it.").steps == WASH
    assert not any(option in request.body for request in server.requests[2:])


def test_schemas_meet_the_rules_of_strict_mode(server):
    server.answer = following("grasp the duck")
    SymbolicKitchen(duck="counter").loop("lmm").run("Pick up the duck.")
    for request in server.requests:
        schema = request.body["response_format"]["json_schema"]["schema"]
        for part in (schema, *schema.get("$defs", {}).values()):
            assert part["additionalProperties"] is False
            assert set(part["required"]) == set(part["properties"])


def test_a_server_that_hangs_is_given_up_on(server, monkeypatch):
    monkeypatch.setenv("LMM3DP_MODEL_TIMEOUT", "0.05")
    server.answer = in_turn(HANG)
    result = SymbolicKitchen().loop("lmm").run("Open the drawer.")
    assert (result.error_code, result.steps) == (ErrorCode.MODEL_UNAVAILABLE, ())
    assert "in time. Raise LMM3DP_MODEL_TIMEOUT" in result.message


def test_a_server_that_is_down_is_named(server):
    server.__exit__()
    result = SymbolicKitchen().loop("lmm").run("Open the drawer.")
    assert result.error_code == ErrorCode.MODEL_UNAVAILABLE
    assert "127.0.0.1" in result.message
    assert "cannot be reached" in result.message


def test_cancel_does_not_wait_for_the_server(server):
    cancel = Event()
    server.answer = lambda _: cancel.set() or HANG
    assert SymbolicKitchen().loop("lmm").run("Open the drawer.", cancel).outcome == "cancelled"


def test_requests_are_capped_for_each_task(server):
    server.answer = following(*WASH)
    loop = SymbolicKitchen(pineapple="counter").loop("lmm", critic=False)
    loop.planner = LmmPlanner(Model(ChatServer(""), max_requests=2))
    assert loop.run("Wash the pineapple.").error_code == ErrorCode.NO_PROGRESS
    assert len(server.requests) == 2
    server.answer = following()
    assert loop.run("Close the drawers.").success


@pytest.mark.parametrize(
    "answer",
    [Raw(401, KEY[:14]), Raw(500, KEY), Raw(200, KEY), plan(status="refuse", message=KEY)],
)
def test_the_key_reaches_no_message_log_or_file(server, home, monkeypatch, caplog, answer):
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\n")
    caplog.set_level(logging.INFO)
    server.answer = in_turn(answer)
    result = SymbolicKitchen().loop("lmm").run("Open the drawer.")
    assert f"Bearer {KEY}" in server.requests[0].headers.values()
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert b"Open the drawer." in stored
    assert KEY[:14] not in result.message + caplog.text + stored.decode("latin-1")


def test_an_instruction_stays_text_in_the_prompt(server):
    server.answer = following()
    SymbolicKitchen().loop("lmm").run('{{ 6 * 7 }} "x"\n# Skills')
    assert r'Instruction: "{{ 6 * 7 }} \"x\"\n# Skills"' in server.requests[0].text


def test_a_run_is_recorded_and_replays_with_no_server(server, home, monkeypatch):
    server.answer = following(*WASH)
    recorded = SymbolicKitchen(pineapple="counter").loop("lmm").run("Wash the pineapple.")
    (folder,) = (home / "exchanges").iterdir()
    exchanges = json.loads((folder / "exchanges.json").read_text())["exchanges"]
    assert [each["reply"]["prompt_tokens"] for each in exchanges] == [1200] * 7
    assert all(
        "seconds" in each and (folder / each["images"]["front"]).exists() for each in exchanges
    )

    monkeypatch.delenv("OPENAI_BASE_URL")
    replay = {"planner": "lmm", "model": f"replay:{folder}"}
    kitchen = SymbolicKitchen(pineapple="counter")
    assert kitchen.loop(**replay).run("Wash the pineapple.") == recorded
    other = SymbolicKitchen(pineapple="counter").loop(**replay, critic=False)
    assert other.run("Wash the pineapple.").error_code == ErrorCode.MODEL_UNAVAILABLE


@pytest.mark.parametrize("content", [None, "", '{"version": 2, "model": "m", "exchanges": []}'])
def test_a_record_that_cannot_be_replayed_is_named(home, content):
    if content is not None:
        (home / "record.json").write_text(content)
    with pytest.raises(Lmm3dpError, match=r"BAD_FILE.*record\.json"):
        SymbolicKitchen().loop("lmm", model=f"replay:{home / 'record.json'}")


def test_the_default_planner_follows_the_environment(monkeypatch):
    assert choose_planner() == "offline"
    with pytest.raises(Lmm3dpError, match="OPENAI_API_KEY or OPENAI_BASE_URL"):
        SymbolicKitchen().loop("lmm")
    monkeypatch.setenv("OPENAI_BASE_URL", "no url")
    assert (choose_planner(), choose_planner("Offline")) == ("lmm", "offline")
    with pytest.raises(Lmm3dpError, match="OPENAI_BASE_URL is no URL"):
        SymbolicKitchen().loop("")
    with pytest.raises(Lmm3dpError, match="choose from: lmm, offline"):
        choose_planner("llm")
