"""The policy server: serves /run_skill."""

from collections.abc import Callable
from functools import lru_cache
from threading import Event

from rclpy.node import Node

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.checkpoints import Reloading
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import GoalServer, read_checkpoint, read_parameter, read_settings, run_node
from lmm3dp_core.ros.messages import from_points, to_feedback
from lmm3dp_core.ros.ownership import claim
from lmm3dp_core.ros.pulse import RUN_SKILL, wait_for_return
from lmm3dp_core.settings import Settings
from lmm3dp_interfaces.action import RunSkill
from lmm3dp_perception.ros import RosPerception
from lmm3dp_policy.fingers import Fitter
from lmm3dp_policy.guest import Guest
from lmm3dp_policy.policy import Decision, Policies
from lmm3dp_policy.ros import DecisionDisplay, GuestPerception, RosMover
from lmm3dp_policy.skill_loop import KeyframePolicy, Perception, SkillLoop
from lmm3dp_policy.source import PolicySource

# Gives what sees and what decides in one skill, having loaded the current checkpoint if told to.
Parts = Callable[[str, bool], tuple[Perception, KeyframePolicy]]


def main() -> int:
    return run_node("policy", _start)


def _start(node: Node) -> GoalServer:
    settings = read_settings(node)
    frame, source = settings.robot.base_frame, read_parameter(node, "policy")
    # The clients wait for their servers, so /run_skill appears once all below it is ready.
    parts = _guest(node, settings, source) if source else _checkpoint(node, settings)
    mover = RosMover(node, frame)
    display, robot = DecisionDisplay(node, frame), RobotModel(settings.robot)

    @lru_cache(maxsize=1)
    def fitter(_owner: str) -> Fitter:
        """The skills of one task have one owner."""
        return Fitter(robot)

    def run_skill(
        goal: RunSkill.Goal,
        result: RunSkill.Result,
        cancel: Event,
        publish: Callable[[RunSkill.Feedback], None],
    ) -> None:
        def report(index: int, decision: Decision) -> None:
            publish(to_feedback(decision.as_choice(index)))
            display.show(decision)

        if not goal.instruction.strip():
            raise Lmm3dpError(
                ErrorCode.EMPTY_INSTRUCTION, 'Name a skill, such as "grasp the duck".'
            )
        wait_for_return(node, cancel)  # the planner may have heard of it sooner than this node
        raise_if_cancelled(cancel)
        perception, policy = parts(goal.instruction, not goal.keep_checkpoint)
        loop = SkillLoop(settings, perception, policy, mover, fitter(claim(node, RUN_SKILL).owner))
        target = from_points(goal.target)
        result.message = loop.run(goal.instruction, cancel, report, target) or ""

    return GoalServer(node, RunSkill, RUN_SKILL, run_skill)


def _checkpoint(node: Node, settings: Settings) -> Parts:
    policy = Reloading(read_checkpoint(node), lambda path: Policies(path, settings.robot))
    perception = RosPerception(node, settings.robot)

    def parts(instruction: str, load_current: bool) -> tuple[Perception, KeyframePolicy]:
        perception.instruction = instruction
        if load_current:
            policy.refresh()
            perception.load_current = True
        return perception, policy.network

    return parts


def _guest(node: Node, settings: Settings, written: str) -> Parts:
    source = PolicySource.parse(written)
    guest = Guest(source.load(settings), settings, source.name)
    perception = GuestPerception(node, settings, guest)
    return lambda _instruction, _load_current: (perception, guest)
