"""The planner node over DDS, between the simulator's cameras, a stub policy and a stub model."""

from concurrent.futures import ThreadPoolExecutor
from queue import Queue
from threading import Event

import pytest
from visualization_msgs.msg import MarkerArray

from chat_server import ChatServer, following, plan
from graph_tools import PATIENCE, running_only
from lmm3dp_core.errors import ErrorCode
from lmm3dp_core.ros import (
    GoalServer,
    call_action,
    call_service,
    connect_action,
    connect_service,
    subscribed,
)
from lmm3dp_core.ros.messages import LATCHED
from lmm3dp_interfaces.action import RunSkill, RunTask
from lmm3dp_interfaces.msg import FoundThings, TaskState
from lmm3dp_interfaces.srv import ConfirmStep, CorrectPlan, FindThings
from lmm3dp_planner.memory import Memory

STEPS = ("open the left drawer", "turn on the faucet")


class Graph:
    def __init__(self, node, model):
        self.model, self.skills_run = model, []
        self._policy = GoalServer(node, RunSkill, "/run_skill", self._run_skill)
        self.run_task = connect_action(node, RunTask, "/run_task")
        self._confirm = connect_service(node, ConfirmStep, "/confirm_step")
        self._correct = connect_service(node, CorrectPlan, "/correct_plan")
        self._find = connect_service(node, FindThings, "/find_things")

    def find_things(self):
        return call_service(self._find, FindThings.Request(), Event(), PATIENCE)

    def _run_skill(self, goal, *_):
        self.skills_run.append(goal.instruction)

    def start(self, instruction):
        self.skills_run.clear()
        self.cancel, self._feedback = Event(), Queue()
        goal = RunTask.Goal(instruction=instruction)
        arguments = (self.run_task, goal, self.cancel, PATIENCE, self._feedback.put)
        self._response = ThreadPoolExecutor(1).submit(call_action, *arguments)

    def held(self):
        """The feedback of the next step that waits for a decision."""
        while (feedback := self._feedback.get(timeout=PATIENCE)).phase != "confirming":
            pass
        return feedback

    def result(self):
        return self._response.result(PATIENCE).result

    def decide(self, decision):
        request = ConfirmStep.Request(decision=decision)
        return call_service(self._confirm, request, Event(), PATIENCE)

    def correct(self, words):
        request = CorrectPlan.Request(correction=words)
        return call_service(self._correct, request, Event(), PATIENCE)


@pytest.fixture(scope="module")
def graph(node):
    with ChatServer() as model, pytest.MonkeyPatch.context() as patch:
        patch.setenv("OPENAI_BASE_URL", model.url)
        with running_only({"simulator", "planner"}, confirm="true"):
            yield Graph(node, model)


def test_approved_steps_run_and_the_model_sees_both_cameras(graph):
    graph.model.answer = following(*STEPS)
    graph.start("Make a mess.")
    for index, step in enumerate(STEPS):
        feedback = graph.held()
        assert (feedback.step, tuple(feedback.plan)) == (step, STEPS[index:])
        assert len(graph.skills_run) == index
        assert graph.decide("approve").message == step
    result = graph.result()
    assert (result.success, result.outcome, result.planner) == (True, "done", "lmm")
    assert tuple(result.steps) == tuple(graph.skills_run) == STEPS
    assert all(len(request.images) == 2 for request in graph.model.requests)


def test_a_correction_changes_the_plan_and_is_kept(graph):
    steps = following(*STEPS)
    graph.model.answer = lambda r: plan() if r.role == "planner" and "Tidy" in r.text else steps(r)
    graph.start("Make a mess.")
    graph.held()
    response = graph.correct("Tidy is better.")
    assert (response.success, response.message) == (True, "A lesson.")
    assert (graph.result().outcome, graph.skills_run) == ("already_done", [])
    assert [lesson.said for lesson in Memory().lessons()] == ["Tidy is better."]


@pytest.mark.parametrize("ending", ["cancel", "abort"])
def test_a_held_task_is_busy_and_can_be_ended(graph, ending):
    graph.model.answer = following(*STEPS)
    graph.start("Make a mess.")
    graph.held()
    second = call_action(graph.run_task, RunTask.Goal(instruction="Go."), Event(), PATIENCE)
    assert second.result.error_code == ErrorCode.BUSY
    graph.cancel.set() if ending == "cancel" else graph.decide("abort")
    assert (graph.result().outcome, graph.skills_run) == ("cancelled", [])


def test_bad_requests_are_named(graph):
    assert "not waiting" in graph.decide("approve").message
    assert "choose from: abort, approve" in graph.decide("yes").message
    assert graph.correct(" ").error_code == ErrorCode.BAD_CONFIGURATION


def latest(node, message_type, topic):
    """As a subscriber gets it that has missed every message."""
    got = Queue()
    with subscribed(node, message_type, topic, got.put, LATCHED):
        return got.get(timeout=PATIENCE)


def test_a_late_subscriber_gets_the_task_and_the_things_found(graph, node):
    graph.model.answer = following(*STEPS)
    graph.start("Make a mess.")
    graph.held()
    assert graph.find_things().error_code == ErrorCode.BUSY
    state = latest(node, TaskState, "/planner/state")
    assert (state.instruction, state.phase) == ("Make a mess.", "confirming")
    assert tuple(state.plan) == STEPS
    graph.cancel.set()
    result, state = graph.result(), latest(node, TaskState, "/planner/state")
    assert (state.run, state.phase, state.outcome) == (result.run, "", "cancelled")

    things = graph.find_things().things
    (duck,) = (thing for thing in things if thing.name == "duck")
    assert (duck.place, duck.step) == ("counter", "grasp the duck")
    assert latest(node, FoundThings, "/planner/found").things == things
    markers = latest(node, MarkerArray, "/planner/found_markers").markers
    assert "duck" in [marker.text for marker in markers]
