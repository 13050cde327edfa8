"""Counts how many frames of two VGA cameras at 30 Hz cross from one process to another."""

import multiprocessing
import os
import time
from contextlib import ExitStack

import numpy as np
from rclpy.qos import QoSProfile, ReliabilityPolicy, qos_profile_system_default
from sensor_msgs.msg import Image

from lmm3dp.graph import dds_environment
from lmm3dp.private_domain import private_domain
from lmm3dp_cameras.ros import COLOR, DEPTH, IMAGE_QOS
from lmm3dp_core.ros import spinning_node, subscribed, wait_until
from lmm3dp_core.ros.messages import seconds, to_bytes

RATE, DURATION, WIDTH, HEIGHT = 30, 10, 640, 480
PATIENCE, DRAINING_TIME = 30.0, 1.0
PIXEL_BYTES = {
    f"/camera/{camera}/{topic}": size
    for camera in ("front", "wrist")
    for topic, size in ((COLOR, 3), (DEPTH, 2))
}
BEST_EFFORT = QoSProfile(depth=5, reliability=ReliabilityPolicy.BEST_EFFORT)


def measure_streams() -> dict[str, dict[str, float]]:
    """As the graph sends and receives them; then without its shared memory, and its QoS."""
    return {
        "shipped": _measure(IMAGE_QOS, roomy=True),
        "default_shared_memory": _measure(IMAGE_QOS, roomy=False),
        "default_shared_memory_best_effort": _measure(BEST_EFFORT, roomy=False),
    }


def _measure(qos: QoSProfile, roomy: bool) -> dict[str, float]:
    delays: list[float] = []

    def note(image: Image) -> None:
        delays.append(time.time() - seconds(image.header.stamp))

    with private_domain(), spinning_node("lmm3dp_bench") as node, ExitStack() as stack:
        environment = dds_environment("cameras" if roomy else None)
        cameras = multiprocessing.get_context("spawn").Process(target=_send, args=(environment,))
        cameras.start()
        stack.callback(cameras.kill)
        wait_until(lambda: all(map(node.count_publishers, PIXEL_BYTES)), PATIENCE)
        for topic in PIXEL_BYTES:
            stack.enter_context(subscribed(node, Image, topic, note, qos))
        cameras.join(PATIENCE + DURATION)
    return {
        "sent": RATE * DURATION * len(PIXEL_BYTES),
        "received": len(delays),
        "median_delay_ms": round(1000 * float(np.median(delays or [np.nan])), 1),
    }


def _send(environment: dict[str, str]) -> None:
    os.environ.update(environment)
    with spinning_node("lmm3dp_bench_cameras") as node:
        images = {
            # The QoS of realsense2_camera's images.
            node.create_publisher(Image, topic, qos_profile_system_default): Image(
                width=WIDTH, height=HEIGHT, data=to_bytes(np.ones(WIDTH * HEIGHT * size, np.uint8))
            )
            for topic, size in PIXEL_BYTES.items()
        }
        wait_until(lambda: all(each.get_subscription_count() for each in images), PATIENCE)
        start = time.monotonic() + DRAINING_TIME
        for frame in range(RATE * DURATION):
            time.sleep(max(start + frame / RATE - time.monotonic(), 0))
            for publisher, image in images.items():
                image.header.stamp = node.get_clock().now().to_msg()
                publisher.publish(image)
        time.sleep(DRAINING_TIME)
