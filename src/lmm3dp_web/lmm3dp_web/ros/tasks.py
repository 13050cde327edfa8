"""What the graph is doing, whoever asked for it; and tasks sent from the page."""

import time
from concurrent.futures import Future
from functools import partial
from threading import Event, Thread
from typing import Any

from action_msgs.msg import GoalStatus, GoalStatusArray
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import ActionLink, ServiceLink, call_action, raise_if_failed, wait_until
from lmm3dp_core.ros.messages import LATCHED, seconds
from lmm3dp_core.ros.pulse import MOVE_TO_KEYFRAME, RUN_SKILL, RUN_TASK, client_name, watch
from lmm3dp_core.ros.services import TASK_TIMEOUT, as_text
from lmm3dp_interfaces.action import RunTask
from lmm3dp_interfaces.msg import FoundThing, FoundThings, TaskState
from lmm3dp_interfaces.srv import ConfirmStep, FindThings
from lmm3dp_web.ros.calls import ask

ANSWER_TIMEOUT = 20.0
TIDYING_TIME = 3.0  # after it has told of a task's end, the planner is busy for a moment more
_UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING, GoalStatus.STATUS_CANCELING)


class Tasks:
    def __init__(self, node: Node) -> None:
        self._node, self._client = node, client_name(node)
        self._run_task = ActionLink(node, RunTask, RUN_TASK)
        self._confirm = ServiceLink(node, ConfirmStep, "/confirm_step")
        self._find = ServiceLink(node, FindThings, "/find_things")
        self._task, self._cancel = TaskState(), Event()
        self._found, self._found_in_place = FoundThings(), False
        self._busy: set[str] = set()  # the actions that have a goal
        node.create_subscription(TaskState, "/planner/state", self._note_task, LATCHED)
        node.create_subscription(FoundThings, "/planner/found", self._note_found, LATCHED)
        for name in (RUN_TASK, RUN_SKILL, MOVE_TO_KEYFRAME):
            watch(node, name).on_loss.append(self._busy.discard)
            node.create_subscription(
                GoalStatusArray,
                f"{name}/_action/status",
                partial(self._note_goals, name),
                qos_profile_action_status_default,
            )

    def skill_is_running(self) -> bool:
        return RUN_SKILL in self._busy

    def state(self) -> dict[str, Any]:
        task, found = self._task, self._found
        fields = {name: getattr(task, name) for name in task.get_fields_and_field_types()}
        return {
            "ready": self._run_task.server_is_ready(),
            "arm_in_use": bool(self._busy - {RUN_TASK}),
            "task": fields | {"error": ErrorCode(task.error_code).name if task.error_code else ""},
            "things": [_described(thing) for thing in found.things if thing.name],
            "things_in_place": self._found_in_place,
            "things_age": time.time() - seconds(found.header.stamp),
        }

    def send(self, instruction: str) -> None:
        """Returns once the planner has taken it up. Its state then tells the rest."""
        cancel = self._cancel
        wait_until(lambda: self._task.phase or RUN_TASK not in self._busy, TIDYING_TIME)
        goal = RunTask.Goal(instruction=as_text(instruction), client=self._client)
        before = self._task.run
        ended: Future[RunTask.Result] = Future()

        def follow() -> None:
            try:
                ended.set_result(call_action(self._run_task, goal, cancel, TASK_TIMEOUT).result)
            except Lmm3dpError as error:
                ended.set_exception(error)

        Thread(target=follow, daemon=True).start()
        if not wait_until(lambda: ended.done() or self._task.run != before, ANSWER_TIMEOUT):
            raise Lmm3dpError(
                ErrorCode.TIMEOUT, "The planner has not taken the task up yet. Stop cancels it."
            )
        if ended.done() and not ended.result().run:
            raise_if_failed(ended.result())

    def withdraw(self) -> None:
        """Cancels what has been sent so far. /stop would miss a task that is still on its way."""
        cancel, self._cancel = self._cancel, Event()
        cancel.set()

    def confirm(self, decision: str, step: str) -> None:
        ask(self._confirm, ConfirmStep.Request(decision=as_text(decision), step=as_text(step)))

    def find_things(self) -> str:
        found = ask(self._find, FindThings.Request()).things
        return "" if any(thing.name for thing in found) else "It has found nothing that it knows."

    def _note_task(self, task: TaskState) -> None:
        self._task = task

    def _note_found(self, found: FoundThings) -> None:
        """While the arm works the names stay, as a correction may need one."""
        if found.things or not self._task.phase:
            self._found = found
        self._found_in_place = bool(found.things)

    def _note_goals(self, name: str, goals: GoalStatusArray) -> None:
        if any(goal.status in _UNDER_WAY for goal in goals.status_list):
            self._busy.add(name)
            if name == MOVE_TO_KEYFRAME:
                self._found_in_place = False
        else:
            self._busy.discard(name)


def _described(thing: FoundThing) -> dict[str, Any]:
    return {
        "name": thing.name,
        "place": thing.place,
        "step": thing.step,
        "centre": [thing.centre.x, thing.centre.y, thing.centre.z],
        "size": [thing.size.x, thing.size.y, thing.size.z],
        "boxes": {box.camera: [box.left, box.top, box.right, box.bottom] for box in thing.boxes},
    }
