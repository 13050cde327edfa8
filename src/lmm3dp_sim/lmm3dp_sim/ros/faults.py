"""Makes the simulated cell fail as a real one can."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock

import psutil

from lmm3dp_core.errors import ErrorCode, Lmm3dpError, unknown_name
from lmm3dp_core.scene import COUNTER
from lmm3dp_interfaces.srv import InjectFault
from lmm3dp_sim.judge import true_scene
from lmm3dp_sim.layout import set_beyond_reach
from lmm3dp_sim.ros.arm import ArmController
from lmm3dp_sim.ros.cameras import CameraDriver, CameraFault
from lmm3dp_sim.ros.state import StateBroadcaster
from lmm3dp_sim.scenario import Arrangement
from lmm3dp_sim.world import World

NODES = ("policy", "executor", "features", "planner", "safety")


@dataclass
class Faults:
    world: World
    lock: Lock
    cameras: dict[str, CameraDriver]
    state: StateBroadcaster
    controller: ArmController
    _far_away: set[str] = field(default_factory=set)

    def inject(self, request: InjectFault.Request, reply: InjectFault.Response) -> None:
        faults: dict[str, Callable[[str], None]] = {
            "none": lambda _: self._mend(),
            "dead_camera": partial(self._break_camera, CameraFault.DEAD),
            "frozen_camera": partial(self._break_camera, CameraFault.FROZEN),
            "frozen_image": partial(self._break_camera, CameraFault.FROZEN_IMAGE),
            "stale_joint_states": lambda _: self.state.set_stale(True),
            "killed_node": _kill,
            "controller_abort": lambda _: setattr(self.controller, "failing", True),
            "reflex": lambda _: self.world.arm.trip(),
            "reflex_at_cancel": lambda _: setattr(self.controller, "reflex_at_cancel", True),
            "unreachable": self._put_far_away,
        }
        fault = _choose("fault", request.fault or "?", faults)
        with self.lock:
            faults[fault](request.target)
        reply.message = (
            "No fault is left, but a reflex." if fault == "none" else f"Injected {fault}."
        )

    def _break_camera(self, fault: CameraFault, name: str) -> None:
        self.cameras[_choose("camera", name, self.cameras)].fault = fault

    def _put_far_away(self, name: str) -> None:
        name = _choose("object on the counter", name, self._on_counter())
        set_beyond_reach(self.world.true_state, name)
        self._far_away.add(name)

    def _mend(self) -> None:
        for camera in self.cameras.values():
            camera.fault = None
        self.state.set_stale(False)
        self.controller.failing = self.controller.reflex_at_cancel = False
        if back := sorted(self._far_away.intersection(self._on_counter())):
            self.world.disturb(Arrangement(objects=dict.fromkeys(back, COUNTER)))
        self._far_away.clear()

    def _on_counter(self) -> list[str]:
        places = true_scene(self.world.true_state).objects
        return [name for name, place in places.items() if place == COUNTER]


def _kill(name: str) -> None:
    """Only a node that was started together with this one."""
    name = _choose("node", name, NODES)
    for process in psutil.Process().parent().children():
        with suppress(psutil.Error):
            programs = map(Path, process.cmdline()[:2])
            if any(path.name == name and path.match("lib/lmm3dp_*/*") for path in programs):
                process.kill()
                return
    raise Lmm3dpError(ErrorCode.NODE_UNAVAILABLE, f"No node {name} runs beside the simulator.")


def _choose(kind: str, name: str, valid: Iterable[str]) -> str:
    """By default the first."""
    names = list(valid)
    name = name.strip().lower() or next(iter(names), "")
    if name not in names:
        raise Lmm3dpError(ErrorCode.BAD_CONFIGURATION, unknown_name(kind, name, names))
    return name
