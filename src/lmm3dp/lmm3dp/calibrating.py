"""Takes the hand around the board, and works out where the cameras are."""

from collections.abc import Callable
from dataclasses import dataclass

from lmm3dp_cameras.hand_eye import Solution, View, orbit, solve
from lmm3dp_cameras.sighting import find_board
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.observation import Observation
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.settings import HAND_CAMERA

_ARRIVED = 0.03
_NOT_FOR_THIS_ARM = {ErrorCode.OUTSIDE_WORKSPACE, ErrorCode.UNREACHABLE, ErrorCode.NO_MOTION_PLAN}


@dataclass(frozen=True, eq=False)
class Calibration:
    links: dict[str, Pose]  # as the calibration file holds them
    solution: Solution


def calibrate(
    robot: RobotModel,
    observe: Callable[[], Observation],
    move: Callable[[Keyframe], None],
    square: float,
) -> Calibration:
    """`observe` gives each frame's pose in its camera's link. The arm ends where it began."""
    first = observe()
    start, views = robot.tcp_pose(first.robot.joints), [_view(first, robot, square)]
    for name in sorted(({HAND_CAMERA} | first.frames.keys()) - views[0].sightings.keys()):
        raise Lmm3dpError(
            ErrorCode.BAD_CALIBRATION,
            f"The {name} camera does not see the board, so nothing has moved. Lay it under the "
            "hand, where all cameras see it. In simulation, start the graph with board:=true.",
        )
    wrist = views[0].sightings[HAND_CAMERA]
    distance = wrist.board.apply(wrist.corners)[:, 2].mean() + robot.hand_in_tcp.position[2]

    def go(pose: Pose) -> None:
        # Straight, as a planned move needs the very calibration that is being made.
        move(Keyframe(pose, first.robot.gripper_open, avoid_collisions=False))

    for pose in orbit(start, distance):
        try:
            go(pose)
        except Lmm3dpError as error:
            if error.code in _NOT_FOR_THIS_ARM:
                continue
            raise
        observation = observe()
        if robot.tcp_pose(observation.robot.joints).distance_to(pose) > _ARRIVED:
            raise Lmm3dpError(
                ErrorCode.NO_MOTION_PLAN, "The arm met something, and stopped. Clear its way."
            )
        views.append(_view(observation, robot, square))
    go(start)
    solution = solve(views, list(first.frames), square)
    links = {name: solution.optical[name] @ f.pose.inverse() for name, f in first.frames.items()}
    return Calibration(links, solution)


def _view(observation: Observation, robot: RobotModel, square: float) -> View:
    sightings = {name: find_board(frame, square) for name, frame in observation.frames.items()}
    hand = robot.tcp_pose(observation.robot.joints) @ robot.hand_in_tcp
    return View(hand, {name: sighting for name, sighting in sightings.items() if sighting})
