"""The checks of `doctor` that listen to the graph. Each gives a finding, or raises."""

import os
import time
from contextlib import ExitStack
from functools import partial

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rclpy.utilities import get_rmw_implementation_identifier
from sensor_msgs.msg import Image

from control_msgs.action import FollowJointTrajectory
from lmm3dp_cameras.health import check_agreement, check_depth, check_stamps, check_timing
from lmm3dp_cameras.ros import COLOR, DEPTH, IMAGE_QOS, RosSensors
from lmm3dp_core.advice import command
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import connect_action, read_robot_state, subscribed, wait_until
from lmm3dp_core.ros.clock import robot_clock
from lmm3dp_core.ros.messages import seconds
from lmm3dp_core.ros.pulse import MOVE_TO_KEYFRAME, STOP, VITAL, watch
from lmm3dp_core.ros.threads import on_spin_thread
from lmm3dp_core.settings import HAND_CAMERA, RobotProfile, Settings
from lmm3dp_executor.ros.gripper import connect_gripper

DISCOVERY_TIME, LISTENING_TIME = 4.0, 2.0


def check_graph(node: Node, settings: Settings) -> str:
    wanted = VITAL if settings.cameras else (MOVE_TO_KEYFRAME, STOP)

    watches = on_spin_thread(node, lambda: {name: watch(node, name) for name in wanted})

    def absent() -> list[str]:
        return [name for name, each in watches.items() if not each.alive]

    where = (
        f"domain {node.context.get_domain_id()}, "
        f"discovery {os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'].lower()}"
    )
    if not wait_until(lambda: not absent(), DISCOVERY_TIME):
        raise Lmm3dpError(
            ErrorCode.NODE_UNAVAILABLE,
            f"Nobody serves {', '.join(absent())} ({where}). Start the graph with {command('up')}, "
            "wait until it is ready, and give `doctor` the same arguments.",
        )
    return f"every node answers ({get_rmw_implementation_identifier()}, {where})"


def check_camera(node: Node, settings: Settings, name: str) -> str:
    camera, clock = settings.cameras[name], robot_clock(node)
    heard: dict[str, list[tuple[float, float]]] = {COLOR: [], DEPTH: []}
    encodings = {}

    def note(topic: str, image: Image) -> None:
        heard[topic].append((seconds(image.header.stamp), time.time()))
        encodings[topic] = image.encoding

    with ExitStack() as stack:
        for topic in heard:
            stack.enter_context(
                subscribed(
                    node, Image, f"{camera.namespace}/{topic}", partial(note, topic), IMAGE_QOS
                )
            )
        if clock.wait_until(lambda: all(heard.values()), DISCOVERY_TIME):
            clock.sleep(LISTENING_TIME + 2 / camera.rate)
    if silent := [f"{camera.namespace}/{topic}" for topic in heard if len(heard[topic]) < 2]:
        advice = clock.advice(
            "Check the cable, the serial number, and that the driver runs with align_depth.enable."
        )
        raise Lmm3dpError(
            ErrorCode.CAMERA_UNAVAILABLE, f"Nothing arrives on {' or '.join(silent)}. {advice}"
        )
    if clock.simulated:
        check_stamps([stamp for stamp, _ in heard[COLOR]])
        timing = "in simulated time"  # which a busy machine slows, with no harm
    else:
        timing, _ = (
            check_timing([stamp for stamp, _ in each], [at for _, at in each], camera.rate)
            for each in heard.values()
        )
    alone = settings.model_copy(update={"cameras": {name: camera}})
    depth = RosSensors(node, alone, calibrated=False).observe().frames[name].depth
    kind = f"{depth.shape[1]}x{depth.shape[0]} {encodings[COLOR]} and {encodings[DEPTH]}"
    return f"{kind}, {timing}, {check_depth(depth)}"


def check_clouds(node: Node, settings: Settings) -> str:
    frames = RosSensors(node, settings).observe().frames
    wrist = frames.pop(HAND_CAMERA)
    return ", ".join(check_agreement(wrist, frame, settings.workspace) for frame in frames.values())


def check_arm(node: Node, robot: RobotProfile) -> str:
    """Moves nothing."""
    state = read_robot_state(node, robot)
    for joint, low, at, high in zip(
        robot.joints, robot.lower, state.joints, robot.upper, strict=True
    ):
        if not low <= at <= high:
            raise Lmm3dpError(
                ErrorCode.UNREACHABLE,
                f"{joint} is at {at:.2f}, beyond the profile's limits. Guide it back by hand.",
            )
    connect_action(node, FollowJointTrajectory, robot.arm_action, DISCOVERY_TIME)
    connect_gripper(node, robot, DISCOVERY_TIME)
    forces: list[WrenchStamped] = []
    if robot.wrench_topic:
        with subscribed(
            node, WrenchStamped, robot.wrench_topic, forces.append, qos_profile_sensor_data
        ):
            if not (clock := robot_clock(node)).wait_until(lambda: forces, DISCOVERY_TIME):
                raise Lmm3dpError(
                    ErrorCode.ROBOT_STATE_STALE,
                    f"Nothing arrives on {robot.wrench_topic}, which stops a move on contact. "
                    + clock.advice(
                        "Start the driver's state broadcaster, or correct `wrench_topic`."
                    ),
                )
    return (
        f"joints, controller and gripper answer; {'force too' if forces else 'it feels no force'}"
    )
