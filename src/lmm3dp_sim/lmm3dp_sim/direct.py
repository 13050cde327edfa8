"""The mock Franka as blocking calls that advance the world, faster than real time."""

from threading import Event

import numpy as np

from lmm3dp_core.cancel import raise_if_cancelled
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.motion import Trajectory
from lmm3dp_core.observation import RobotState
from lmm3dp_sim.franka import CONTROL_PERIOD, MAX_WIDTH, REFLEX_FORCE
from lmm3dp_sim.world import World

_GRIPPER_SPEED, _GRIPPER_TIMEOUT = 0.1, 5.0
_STOPPING_TIME = 0.2


class DirectArm:
    def __init__(self, world: World) -> None:
        self._world = world

    def state(self) -> RobotState:
        return self._world.robot_state()

    def follow(self, trajectory: Trajectory, cancel: Event, stop_force: float | None) -> None:
        arm = self._world.arm
        limit = np.linalg.norm(arm.external_force) + (stop_force or np.inf)
        arm.start(trajectory)
        while arm.moving:
            self._world.step()
            if cancel.is_set() or np.linalg.norm(arm.external_force) > limit:
                arm.hold()
                self._world.step(_STOPPING_TIME)
        if arm.reflex:
            raise Lmm3dpError(
                ErrorCode.REFLEX,
                f"A contact of over {REFLEX_FORCE:.0f} N tripped the arm's reflex.",
            )
        raise_if_cancelled(cancel)


class DirectGripper:
    def __init__(self, world: World) -> None:
        self._world = world

    def open(self, cancel: Event) -> None:
        self._world.gripper.move(MAX_WIDTH, _GRIPPER_SPEED)
        self._wait(cancel)

    def close(self, force: float, cancel: Event) -> None:
        self._world.gripper.grasp(0, _GRIPPER_SPEED, force, MAX_WIDTH, MAX_WIDTH)
        self._wait(cancel)

    def _wait(self, cancel: Event) -> None:
        for _ in range(round(_GRIPPER_TIMEOUT / CONTROL_PERIOD)):
            raise_if_cancelled(cancel)
            self._world.step()
            if not self._world.gripper.moving:
                return
        raise Lmm3dpError(ErrorCode.GRIPPER_FAILED, "The fingers did not come to rest.")
