"""Calibrates through a running graph's executor and cameras."""

from threading import Event

from rclpy.node import Node

from lmm3dp.calibrating import Calibration, calibrate
from lmm3dp_cameras.ros import RosSensors
from lmm3dp_core.motion import Keyframe
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros import call_action, connect_action, raise_if_failed
from lmm3dp_core.ros.messages import to_keyframe
from lmm3dp_core.ros.pulse import MOVE_TO_KEYFRAME
from lmm3dp_core.settings import Settings
from lmm3dp_interfaces.action import MoveToKeyframe

TIMEOUT = 60.0


def calibrate_cell(node: Node, settings: Settings, square: float, cancel: Event) -> Calibration:
    sensors = RosSensors(node, settings, calibrated=False)
    executor = connect_action(node, MoveToKeyframe, MOVE_TO_KEYFRAME, TIMEOUT)

    def move(keyframe: Keyframe) -> None:
        goal = MoveToKeyframe.Goal(keyframe=to_keyframe(keyframe))
        raise_if_failed(call_action(executor, goal, cancel, TIMEOUT).result)

    return calibrate(RobotModel(settings.robot), sensors.observe, move, square)
