"""Where the things found are, and how far their doors stand open, by geometry."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from lmm3dp_core.geometry import Array
from lmm3dp_core.observation import Observation
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.scene import COUNTER, ELSEWHERE, GRIPPER
from lmm3dp_core.settings import Settings
from lmm3dp_perception.finding.doors import Opening, measure_opening
from lmm3dp_perception.finding.finder import Finder, Findings, Sought
from lmm3dp_perception.finding.outline import Outline
from lmm3dp_perception.finding.relief import Relief, build_relief
from lmm3dp_perception.finding.segments import Segment

_IN_HAND = 0.08  # from the fingertips to the nearest point of what they hold
_RESTING = 0.03
_WORKTOP_NEARBY = 0.05


@dataclass(frozen=True)
class Place:
    name: str
    on_top: bool = False  # of a piece of furniture, rather than under its roof


@dataclass(frozen=True)
class Survey:
    found: frozenset[str]
    places: dict[str, Place]  # of the portable things found
    openings: dict[str, Opening]  # of those that open, where a camera shows their front
    points: dict[str, Array]  # of each thing found, in the base frame
    unnamed: list[tuple[Place, Array]]  # the other loose things: where each is, and its points


class Surveyor:
    def __init__(self, finder: Finder, settings: Settings) -> None:
        self._finder, self._workspace = finder, settings.workspace
        self._robot = RobotModel(settings.robot)

    def survey(self, observation: Observation, sought: Mapping[str, Sought]) -> Survey:
        relief = build_relief(observation, self._workspace, self._robot)
        findings = self._finder.find(observation, relief, sought)
        named, segments = findings.named, [*findings.named.values(), *findings.unnamed]
        known = [each for each in segments if each.furniture or each in named.values()]
        openings = {
            name: opening
            for name, segment in named.items()
            if sought[name].opens
            for others in [[each for each in known if each is not segment]]
            if (opening := measure_opening(observation, relief, segment, others))
        }
        places = {
            name: Place(GRIPPER)
            if self._in_hand(observation, relief.measured[segment.members])
            else _place(relief, segment, findings, sought, openings)
            for name, segment in named.items()
            if sought[name].portable
        }
        points = {name: relief.measured[segment.members] for name, segment in named.items()}
        unnamed = [
            (_place(relief, each, findings, sought, openings), relief.measured[each.members])
            for each in findings.unnamed
            if each.bulky and not each.furniture
        ]
        return Survey(frozenset(named), places, openings, points, unnamed)

    def _in_hand(self, observation: Observation, points: Array) -> bool:
        fingertips = self._robot.tcp_pose(observation.robot.joints).position
        near = np.linalg.norm(points - fingertips, axis=1).min() < _IN_HAND
        return bool(observation.robot.holding and near)


def _place(
    relief: Relief,
    thing: Segment,
    findings: Findings,
    sought: Mapping[str, Sought],
    openings: dict[str, Opening],
) -> Place:
    """The innermost of what it is in or on."""
    holders = [(n, each) for n, each in findings.named.items() if each is not thing]
    holders += [(ELSEWHERE, each) for each in findings.unnamed if each is not thing]
    for name, holder in sorted(holders, key=lambda pair: (pair[1].furniture, -pair[1].bottom)):
        known = name != ELSEWHERE
        opens, holds = known and sought[name].opens, known and sought[name].holds
        if holder.furniture:
            inside = _under_roof(relief, thing, holder, openings.get(name), opens)
        else:
            inside = _rests_on(thing, holder, holds)
        if inside:
            on_top = holder.furniture and thing.bottom > holder.top - _RESTING
            return Place(name if holds else ELSEWHERE, on_top)
    # In a sunken basin, say, there is no worktop around it.
    nearest, _ = KDTree(relief.worktop).query(thing.outline.centre)
    return Place(COUNTER if nearest < thing.outline.half.max() + _WORKTOP_NEARBY else ELSEWHERE)


def _rests_on(thing: Segment, other: Segment, vessel: bool) -> bool:
    over = other.outline.beyond(thing.outline.centre) < 0
    if vessel:
        smaller = thing.outline.half.min() < other.outline.half.min()
        return bool(over and (smaller or thing.bottom > other.bottom + _RESTING / 3))
    return bool(over and not thing.grounded and abs(thing.bottom - other.top) < _RESTING)


def _under_roof(
    relief: Relief, thing: Segment, furniture: Segment, opening: Opening | None, opens: bool
) -> bool:
    centre = thing.outline.centre
    if not opens:  # what stands on the worktop beneath a shelf is not on the shelf
        extent = Outline.around(relief.points[furniture.members])
        return bool(extent.beyond(centre) < 0 and not thing.grounded)
    if opening:
        along, out = opening.side.locate(centre)
        if abs(along) < opening.side.width / 2 and 0 <= out < opening.pulled:
            return not thing.grounded
    return bool(furniture.outline.beyond(centre) < 0)
