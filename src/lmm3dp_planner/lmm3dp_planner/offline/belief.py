"""What the offline planner takes the scene to be: what it sees, and what it remembers."""

from typing import Protocol

from lmm3dp_core.observation import Observation
from lmm3dp_core.scene import COUNTER, GRIPPER, Scene
from lmm3dp_planner.kitchen import contents, held_object, shut_in
from lmm3dp_planner.task import Task

UNKNOWN_OBJECT = "unknown_object"


class SceneReader(Protocol):
    def read(self, observation: Observation) -> Scene: ...


class Belief:
    """Unseen is not absent: what was in a drawer stays there while the drawer is shut."""

    def __init__(self, reader: SceneReader) -> None:
        self._reader = reader
        self._scene = Scene()
        self._observation: Observation | None = None
        self._last_grasp = UNKNOWN_OBJECT
        self._task: Task | None = None
        self._attempts_seen = 0

    def follow(self, task: Task) -> None:
        self._expect_effects()
        self._task, self._attempts_seen, self._observation = task, 0, None

    def look(self, observation: Observation) -> Scene:
        if self._expect_effects() or observation is not self._observation:
            self._observation = observation
            seen = self._reader.read(observation)
            expected = Scene(self._scene.objects, seen.fixtures)
            hidden = {name: at for name, at in expected.objects.items() if shut_in(expected, name)}
            objects = hidden | seen.objects | self._in_hand(seen, observation.robot.holding)
            self._scene = Scene(objects, seen.fixtures)
        return self._scene

    def _in_hand(self, seen: Scene, holding: bool) -> dict[str, str]:
        """The gripper's width has the last word on whether it is full; the reader names what."""
        named = contents(seen, GRIPPER)
        before = {name: self._scene.objects.get(name, COUNTER) for name in named}
        places = {name: COUNTER if at == GRIPPER else at for name, at in before.items()}
        if not holding:
            self._last_grasp = UNKNOWN_OBJECT
            return places
        if named and self._last_grasp not in named:
            self._last_grasp = named[0]
        return places | {self._last_grasp: GRIPPER}

    def _expect_effects(self) -> bool:
        """Assume that the skills run since the last look have worked, until a look says no."""
        if not self._task:
            return False
        library, new = self._task.library, self._task.attempts[self._attempts_seen :]
        self._attempts_seen += len(new)
        for attempt in new:
            expected = library.kitchen.after(self._scene, library.steps[attempt.step].effects)
            self._last_grasp = held_object(expected) or self._last_grasp
            if not attempt.error:
                self._scene = expected
        return bool(new)
