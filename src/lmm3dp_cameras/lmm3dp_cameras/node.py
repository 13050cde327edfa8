"""The calibration node: publishes the calibration file on /tf_static, and again when it changes."""

import time
from pathlib import Path

from rclpy.node import Node

from lmm3dp_cameras.calibration import calibration_files, link_poses, load_calibration
from lmm3dp_cameras.ros.sensors import TF_STATIC_QOS
from lmm3dp_core.advice import calibrate_advice
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.geometry import Pose
from lmm3dp_core.ros import read_parameter, read_settings, run_node
from lmm3dp_core.ros.messages import LATCHED, from_transform, to_transform_stamped
from lmm3dp_core.settings import Settings, link_frame
from tf2_msgs.msg import TFMessage

PERIOD = 0.5


def main() -> int:
    return run_node("calibration", _publish)


def _publish(node: Node) -> None:
    settings, path = read_settings(node), Path(read_parameter(node, "calibration"))
    publisher, log = node.create_publisher(TFMessage, "/tf_static", LATCHED), node.get_logger()
    if not path.exists():
        log.warning(f"There is no {path} yet, so every task will be refused. {calibrate_advice()}.")
    tree: dict[str, tuple[str, Pose]] = {}

    def note(message: TFMessage) -> None:
        for each in message.transforms:
            tree[each.child_frame_id] = each.header.frame_id, from_transform(each.transform)

    node.create_subscription(TFMessage, "/tf_static", note, TF_STATIC_QOS)
    seen, waiting = None, {}
    while True:
        try:
            if (changed := [file.stat().st_mtime_ns for file in calibration_files(path)]) != seen:
                seen = changed
                waiting = load_calibration(path, settings)
        except FileNotFoundError:
            pass
        except Lmm3dpError as error:
            log.error(f"{error} Until then, nothing changes.")
        if waiting and (links := link_poses(waiting, dict(tree))):
            publisher.publish(_message(node, links, settings))
            log.info(f"Published {path}.")
            waiting = {}
        time.sleep(PERIOD)


def _message(node: Node, links: dict[str, Pose], settings: Settings) -> TFMessage:
    stamp = node.get_clock().now().to_msg()
    return TFMessage(
        transforms=[
            to_transform_stamped(pose, settings.mount(name), link_frame(name), stamp)
            for name, pose in links.items()
        ]
    )
