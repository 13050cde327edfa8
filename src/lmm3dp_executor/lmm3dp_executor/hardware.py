"""What the executor needs of an arm and a gripper. Each call blocks, for a bounded time."""

from threading import Event
from typing import Protocol

from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState


class Arm(Protocol):
    def state(self) -> RobotState: ...

    def follow(self, trajectory: Trajectory, cancel: Event, stop_force: float | None) -> None:
        """Return with the arm at rest: at the end, or where the external force first exceeded
        its size at the start by `stop_force`. A cancel stops the arm and raises CANCELLED."""


class Gripper(Protocol):
    def open(self, cancel: Event) -> None: ...

    def close(self, force: float, cancel: Event) -> None:
        """Close on whatever is there, of any width. Closing on nothing is no error."""
