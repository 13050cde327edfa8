"""The task and the things found, for any client and for RViz. A late subscriber gets the latest."""

import textwrap
from collections.abc import Callable, Sequence

from geometry_msgs.msg import Point, Pose, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from lmm3dp_core.ros import WatchedTopic
from lmm3dp_core.ros.messages import LATCHED
from lmm3dp_core.scene import Sighting
from lmm3dp_interfaces.action import RunTask
from lmm3dp_interfaces.msg import FoundThing, FoundThings, PixelBox, TaskState
from lmm3dp_planner.forms import spoken
from lmm3dp_planner.library import SkillLibrary
from lmm3dp_planner.targets import step_on
from lmm3dp_planner.task import MAX_INSTRUCTION_LENGTH, Feedback

TEXT_HEIGHT, LETTER_HEIGHT, LINE_WIDTH = 1.0, 0.035, 60
WHITE, VEIL = ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0), ColorRGBA(r=0.2, g=0.6, b=1.0, a=0.3)


class TaskDisplay:
    def __init__(self, node: Node, frame: str, planner: str) -> None:
        self._publisher = node.create_publisher(TaskState, "/planner/state", LATCHED)
        self._text = WatchedTopic(node, Marker, "/planner/text", frame)
        self._state = TaskState(planner=planner)
        self._publisher.publish(self._state)

    def begin(self, run: str, instruction: str) -> None:
        shown = instruction[:MAX_INSTRUCTION_LENGTH]
        self._state = TaskState(planner=self._state.planner, run=run, instruction=shown)
        self.show(Feedback("starting"))

    def show(self, feedback: Feedback) -> None:
        state = self._state
        state.phase, state.critique = feedback.phase, feedback.critique
        state.steps, state.plan = feedback.done, feedback.remaining
        state.corrections = feedback.corrections
        self._publisher.publish(state)
        self._text.show(lambda: _text_above_the_robot(state.instruction, feedback))

    def end(self, result: RunTask.Result) -> None:
        state = self._state
        state.phase, state.steps, state.plan = "", result.steps, []
        state.outcome, state.error_code = result.outcome, result.error_code
        state.message = result.message
        self._publisher.publish(state)
        self._text.show(lambda: _text_above_the_robot(result.message, Feedback(result.outcome)))


class FoundDisplay:
    def __init__(self, node: Node, frame: str, library: Callable[[], SkillLibrary]) -> None:
        self._node, self._frame, self._library = node, frame, library
        self._things = node.create_publisher(FoundThings, "/planner/found", LATCHED)
        self._markers = node.create_publisher(MarkerArray, "/planner/found_markers", LATCHED)
        self.latest: list[FoundThing] = []

    def show(self, sightings: Sequence[Sighting]) -> None:
        header = Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._frame)
        self.latest = [
            _to_thing(each, step_on(each.name, sightings, self._library())) for each in sightings
        ]
        self._things.publish(FoundThings(header=header, things=self.latest))
        markers = [Marker(action=Marker.DELETEALL)]
        markers += [marker for thing in self.latest for marker in _box_and_name(thing)]
        for number, marker in enumerate(markers):
            marker.header, marker.id = header, number
        self._markers.publish(MarkerArray(markers=markers))


def _to_thing(sighting: Sighting, step: str) -> FoundThing:
    return FoundThing(
        name=spoken(sighting.name),
        place=spoken(sighting.place),
        centre=Point(**dict(zip("xyz", map(float, sighting.centre), strict=True))),
        size=Vector3(**dict(zip("xyz", map(float, sighting.size), strict=True))),
        boxes=[
            PixelBox(camera=camera, left=left, top=top, right=right, bottom=bottom)
            for camera, box in sighting.boxes.items()
            for left, top, right, bottom in [(max(int(edge), 0) for edge in box)]
        ],
        step=step,
    )


def _box_and_name(thing: FoundThing) -> list[Marker]:
    centre = thing.centre
    above = Point(x=centre.x, y=centre.y, z=centre.z + thing.size.z / 2 + LETTER_HEIGHT)
    box = Marker(type=Marker.CUBE, pose=Pose(position=centre), scale=thing.size, color=VEIL)
    return [box, _text(thing.name or "?", above)]


def _text_above_the_robot(instruction: str, feedback: Feedback) -> Marker:
    lines = [f"{instruction} ({feedback.phase})"]
    lines += [f"{number}. {step}" for number, step in enumerate(feedback.plan, start=1)]
    lines += [f"Critic: {feedback.critique}"] * bool(feedback.critique)
    return _text("\n".join(textwrap.fill(line, LINE_WIDTH) for line in lines), Point(z=TEXT_HEIGHT))


def _text(text: str, at: Point) -> Marker:
    return Marker(
        type=Marker.TEXT_VIEW_FACING,
        text=text,
        pose=Pose(position=at),
        scale=Vector3(z=LETTER_HEIGHT),
        color=WHITE,
    )
