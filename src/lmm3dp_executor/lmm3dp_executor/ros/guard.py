"""Stops a move on contact, and when the robot's readings fail."""

import math
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Event

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import subscribed, wait_until
from lmm3dp_core.ros.robot_state import MAX_AGE, TIMEOUT, fresh_joints
from lmm3dp_core.settings import RobotProfile


@contextmanager
def guarded(
    node: Node, robot: RobotProfile, cancel: Event, stop_force: float | None
) -> Iterator[Event]:
    """Gives an event that is set when the arm must stop. Raises if readings were lacking."""
    guard = _Guard(robot, cancel, stop_force if robot.wrench_topic else None)
    with ExitStack() as stack:
        stack.enter_context(fresh_joints(node, robot, guard.note_joints))
        if guard.stop_force is not None:
            stack.enter_context(
                subscribed(
                    node,
                    WrenchStamped,
                    robot.wrench_topic,
                    guard.note_force,
                    qos_profile_sensor_data,
                )
            )
        if not wait_until(lambda: not guard.silent(), TIMEOUT):
            raise _stale(guard.silent())
        yield guard
    if guard.fell_silent:
        raise _stale(guard.fell_silent)


class _Guard(Event):
    def __init__(self, robot: RobotProfile, cancel: Event, stop_force: float | None) -> None:
        super().__init__()
        self.stop_force, self.fell_silent = stop_force, ""
        self._robot, self._cancel = robot, cancel
        self._limit: float | None = None
        readings = [*robot.joints, *([] if stop_force is None else [robot.wrench_topic])]
        self._heard = dict.fromkeys(readings, -math.inf)

    def silent(self) -> str:
        """A reading that is overdue, if there is one."""
        due = time.monotonic() - MAX_AGE
        return next((name for name, heard in self._heard.items() if heard < due), "")

    def note_joints(self, positions: dict[str, float]) -> None:
        self._heard.update(dict.fromkeys(positions.keys() & self._heard.keys(), time.monotonic()))

    def note_force(self, message: WrenchStamped) -> None:
        force = math.hypot(message.wrench.force.x, message.wrench.force.y, message.wrench.force.z)
        if self.stop_force is None or not math.isfinite(force):
            return
        self._heard[self._robot.wrench_topic] = time.monotonic()
        if self._limit is None:
            self._limit = force + self.stop_force
        if force > self._limit:
            self.set()

    def is_set(self) -> bool:
        self.fell_silent = self.fell_silent or self.silent()
        return super().is_set() or self._cancel.is_set() or bool(self.fell_silent)


def _stale(reading: str) -> Lmm3dpError:
    return Lmm3dpError(
        ErrorCode.ROBOT_STATE_STALE,
        f"A move needs fresh readings of {reading}, and there are none. The arm is at rest; "
        "check the robot's driver.",
    )
