"""The kitchens and objects that the simulator can build, read from their files."""

from functools import cache
from pathlib import Path

from pydantic import RootModel

from lmm3dp_core.files import StrictModel, load_yaml
from lmm3dp_core.scene import COUNTER, GRIPPER
from lmm3dp_core.settings import Vector

KITCHENS = Path(__file__).parent / "kitchens"
OBJECTS = Path(__file__).parent / "objects"

AJAR = "ajar"
FIRST_KITCHEN = "first"

Pair = tuple[float, float]


class ObjectKind(StrictModel):
    room: float
    grasp: Vector = (0, 0, 0)
    bowl: bool = False
    fits_in_bowl: bool = False
    toy: bool = False


class Viewpoint(StrictModel):
    position: Vector
    look_at: Vector


class Rectangle(StrictModel):
    low: Pair
    high: Pair


class Kitchen(StrictModel):
    front_camera: Viewpoint
    counter: Rectangle
    spots: dict[str, tuple[Pair, ...]]
    fixtures: dict[str, dict[str, Pair]]  # the state at rest comes first

    @property
    def places(self) -> list[str]:
        bowls = [name for name, kind in object_kinds().items() if kind.bowl]
        return [COUNTER, GRIPPER, *self.spots, *bowls]

    def fits(self, name: str, place: str) -> bool:
        kind = object_kinds()[name]
        if place in object_kinds():
            return kind.fits_in_bowl and place != name
        return not (kind.bowl and self.has_door(place))

    def has_door(self, place: str) -> bool:
        return "open" in self.fixtures.get(place, {})


@cache
def object_kinds() -> dict[str, ObjectKind]:
    return load_yaml(OBJECTS / "objects.yaml", RootModel[dict[str, ObjectKind]]).root


def object_names(*, toys: bool = False) -> list[str]:
    return [name for name, kind in object_kinds().items() if kind.toy == toys]


@cache
def kitchens() -> dict[str, Kitchen]:
    return {path.stem: load_yaml(path, Kitchen) for path in sorted(KITCHENS.glob("*.yaml"))}
