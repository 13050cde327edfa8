"""The task loop's `Skills`, over the policy server's action, and its progress for RViz."""

import textwrap
from threading import Event

from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker

from lmm3dp_core.ros import call_action, connect_action, raise_if_failed
from lmm3dp_core.ros.pulse import RUN_SKILL
from lmm3dp_interfaces.action import RunSkill
from lmm3dp_planner.task import Feedback

TEXT_HEIGHT, LETTER_HEIGHT, LINE_WIDTH = 1.0, 0.035, 60


class RosSkills:
    def __init__(self, node: Node, timeout: float) -> None:
        self._node, self._timeout, self._mid_task = node, timeout, False

    def connect(self) -> None:
        self._client = connect_action(self._node, RunSkill, RUN_SKILL)

    def begin_task(self) -> None:
        """Its first skill takes up the current checkpoint, and the others keep that."""
        self._mid_task = False

    def run(self, instruction: str, cancel: Event) -> None:
        goal = RunSkill.Goal(instruction=instruction, keep_checkpoint=self._mid_task)
        self._mid_task = True
        raise_if_failed(call_action(self._client, goal, cancel, self._timeout).result)


def to_marker(instruction: str, feedback: Feedback) -> Marker:
    """Text that floats above the robot."""
    lines = [f"{instruction} ({feedback.phase})"]
    lines += [f"{number}. {step}" for number, step in enumerate(feedback.plan, start=1)]
    lines += [f"Critic: {feedback.critique}"] * bool(feedback.critique)
    marker = Marker(type=Marker.TEXT_VIEW_FACING, color=ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0))
    marker.text = "\n".join(textwrap.fill(line, LINE_WIDTH) for line in lines)
    marker.pose.position.z, marker.scale.z = TEXT_HEIGHT, LETTER_HEIGHT
    return marker
