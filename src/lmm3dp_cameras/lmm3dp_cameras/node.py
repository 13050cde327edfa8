"""The calibration node: publishes the calibration file on /tf_static, and again when it changes."""

import time
from pathlib import Path

from rclpy.node import Node

from lmm3dp_cameras.calibration import load_calibration
from lmm3dp_core.errors import Lmm3dpError
from lmm3dp_core.ros import read_parameter, read_settings, run_node
from lmm3dp_core.ros.messages import LATCHED, to_transform_stamped
from lmm3dp_core.settings import Settings, link_frame
from tf2_msgs.msg import TFMessage

PERIOD = 0.5


def main() -> int:
    return run_node("calibration", _publish)


def _publish(node: Node) -> None:
    settings, path = read_settings(node), Path(read_parameter(node, "calibration"))
    publisher, log = node.create_publisher(TFMessage, "/tf_static", LATCHED), node.get_logger()
    if not path.exists():
        log.warning(f"There is no {path} yet, so every task will be refused. Run `calibrate`.")
    seen = None
    while True:
        try:
            if (changed := path.stat().st_mtime_ns) != seen:
                seen = changed
                publisher.publish(_read(node, path, settings))
                log.info(f"Published {path}.")
        except FileNotFoundError:
            pass
        except Lmm3dpError as error:
            log.error(f"{error} Until then, nothing changes.")
        time.sleep(PERIOD)


def _read(node: Node, path: Path, settings: Settings) -> TFMessage:
    stamp = node.get_clock().now().to_msg()
    return TFMessage(
        transforms=[
            to_transform_stamped(pose, settings.mount(name), link_frame(name), stamp)
            for name, pose in load_calibration(path, settings).items()
        ]
    )
