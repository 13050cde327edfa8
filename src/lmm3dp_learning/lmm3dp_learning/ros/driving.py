"""Carries out a source's wishes by the executor: it follows them, or makes a move of its own."""

from threading import Event

from rclpy.publisher import Publisher

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.ros import ActionLink, raise_if_failed, read_robot_state
from lmm3dp_core.ros.clients import await_result, send_goal
from lmm3dp_core.ros.messages import to_cloud, to_keyframe
from lmm3dp_core.settings import RobotProfile
from lmm3dp_interfaces.action import MoveToKeyframe
from lmm3dp_learning.teleop.source import Move, Wish

# After these the arm is well, and a person can try another way.
_REFUSALS = {
    ErrorCode.OUTSIDE_WORKSPACE,
    ErrorCode.UNREACHABLE,
    ErrorCode.NO_MOTION_PLAN,
    ErrorCode.BLOCKED,
}


class Driving:
    """Until `close`, each goal is followed by the next."""

    def __init__(self, executor: ActionLink, targets: Publisher, robot: RobotProfile) -> None:
        self._executor, self._targets, self._robot = executor, targets, robot
        self._send(None)

    def command(self, wish: Wish, hand: Pose) -> None:
        if self._sent.response.done() or self._sent.gone():
            self._conclude()
            self._send(None)
        if (move := None if wish.move and wish.move.ended else wish.move) is not self._move:
            self.close()
            self._send(move)
        if wish.move:
            return
        self._is_open ^= wish.toggle_gripper
        self._resting: Pose | None = None if wish.pose else self._resting or hand
        target = Keyframe(wish.pose or self._resting or hand, self._is_open, False)
        self._targets.publish(to_keyframe(target))

    def close(self) -> None:
        self._result()

    def _send(self, move: Move | None) -> None:
        if move:
            obstacles = to_cloud(move.cloud, self._robot.base_frame)
            goal = MoveToKeyframe.Goal(keyframe=to_keyframe(move.keyframe), obstacles=obstacles)
        else:
            goal = MoveToKeyframe.Goal(follow=True)
        self._sent, self._move, self._resting = send_goal(self._executor, goal), move, None
        if not move:
            self._is_open = read_robot_state(self._executor.node, self._robot).gripper_open

    def _conclude(self) -> None:
        try:
            raise_if_failed(self._result())
        except Lmm3dpError as error:
            if not self._move or error.code not in _REFUSALS:
                raise
            self._move.refusal = error.message
        if self._move:
            self._move.ended = True

    def _result(self) -> MoveToKeyframe.Result:
        """A goal that still runs is cancelled."""
        now = Event()
        now.set()
        return await_result(self._executor, self._sent, now, 0).result
