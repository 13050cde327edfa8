"""Runs one skill: observe, predict a keyframe, move, until the policy says that it was the last."""

from collections.abc import Callable
from threading import Event
from typing import Protocol

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.motion import Keyframe, Mover
from lmm3dp_core.observation import RobotState
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import Settings
from lmm3dp_perception.field import FeatureField
from lmm3dp_policy.policy import Decision

_GRASP_ATTEMPTS = 2
_BACK_OFF = 0.1
# After these the arm and its sensors still work, so it can get out of the camera's way.
_RECOVERABLE = {
    ErrorCode.GRASP_MISSED,
    ErrorCode.GRASP_SLIPPED,
    ErrorCode.SKILL_DID_NOT_END,
    ErrorCode.OUTSIDE_WORKSPACE,
    ErrorCode.UNREACHABLE,
    ErrorCode.NO_MOTION_PLAN,
}

Report = Callable[[int, Decision], None]


class Perception(Protocol):
    def observe(self, with_features: bool) -> FeatureField:
        """From frames taken after the call."""


class KeyframePolicy(Protocol):
    def decide(self, instruction: str, field: FeatureField, step: int) -> Decision: ...


class SkillLoop:
    def __init__(
        self, settings: Settings, perception: Perception, policy: KeyframePolicy, mover: Mover
    ) -> None:
        self._perception, self._policy, self._mover = perception, policy, mover
        self._settings, self._robot = settings, RobotModel(settings.robot)

    def run(self, instruction: str, cancel: Event, report: Report | None = None) -> None:
        """Ends with the arm at home. Only a look at the scene tells whether the skill worked."""
        for attempts_left in reversed(range(_GRASP_ATTEMPTS)):
            done: list[Keyframe] = []
            field = self._observe_from_home(cancel)
            try:
                self._attempt(instruction, field, done, cancel, report)
                return
            except Lmm3dpError as error:
                if error.code in _RECOVERABLE:
                    self._withdraw(done, field.robot.holding, cancel)
                if error.code != ErrorCode.GRASP_MISSED or not attempts_left:
                    raise

    def _attempt(
        self,
        instruction: str,
        field: FeatureField,
        done: list[Keyframe],
        cancel: Event,
        report: Report | None,
    ) -> None:
        for step in range(self._settings.max_keyframes):
            raise_if_cancelled(cancel)
            decision = self._policy.decide(instruction, field, step)
            if report:
                report(step, decision)
            least = (
                decision.decline.full_hand if field.robot.holding else decision.decline.empty_hand
            )
            if step == 0 and decision.confidence < least:
                raise Lmm3dpError(
                    ErrorCode.OBJECT_MISSING,
                    f"Nothing in view fits {instruction!r} (confidence {decision.confidence:.2f}); "
                    "put it where the cameras see it.",
                )
            self._mover.move_to_keyframe(decision.keyframe, field.cloud, cancel)
            done.append(decision.keyframe)
            before, field = field.robot, self._perception.observe(not decision.is_last)
            _check_grip(decision.keyframe, before, field.robot)
            if decision.is_last:
                self._mover.go_home(field.cloud, cancel)
                return
        raise Lmm3dpError(
            ErrorCode.SKILL_DID_NOT_END,
            f"{instruction!r} had not ended after {len(done)} keyframes; is it a taught skill?",
        )

    def _observe_from_home(self, cancel: Event) -> FeatureField:
        field = self._perception.observe(with_features=True)
        if self._settings.robot.is_home(field.robot.joints):
            return field
        self._mover.go_home(field.cloud, cancel)
        return self._perception.observe(with_features=True)

    def _withdraw(self, done: list[Keyframe], began_holding: bool, cancel: Event) -> None:
        """Let go of a handle or of nothing, back away from any contact, and go home."""
        field = self._perception.observe(with_features=False)
        keeps_hold = field.robot.holding and began_holding
        if done:
            hand = self._robot.tcp_pose(field.robot.joints)
            backed_off = hand @ Pose.from_xyzw([0, 0, -_BACK_OFF])
            for pose in (hand, backed_off) if not done[-1].avoid_collisions else (hand,):
                self._mover.move_to_keyframe(
                    Keyframe(pose, not keeps_hold, False), field.cloud, cancel
                )
            field = self._perception.observe(with_features=False)
        self._mover.go_home(field.cloud, cancel)


def _check_grip(keyframe: Keyframe, before: RobotState, after: RobotState) -> None:
    """Fingers that close after a planned move make a fist, to press with. That is no grasp."""
    if keyframe.gripper_open or after.holding:
        return
    if before.holding:
        raise Lmm3dpError(ErrorCode.GRASP_SLIPPED, "It slipped out; grasp it again.")
    if before.gripper_open and not keyframe.avoid_collisions:
        raise Lmm3dpError(ErrorCode.GRASP_MISSED, "The fingers closed on nothing; try again.")
