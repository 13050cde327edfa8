"""The feature node: computes a feature field on request, from fresh frames."""

from pathlib import Path

from rclpy.node import Node

from lmm3dp_cameras.ros import RosSensors
from lmm3dp_core.ros import read_parameter, read_settings, run_node, serve
from lmm3dp_interfaces.srv import ComputeFeatureField
from lmm3dp_perception.pipeline import FieldBuilder
from lmm3dp_perception.ros import SERVICE, to_message


def main() -> int:
    return run_node("features", _start)


def _start(node: Node) -> None:
    settings = read_settings(node)
    builder = FieldBuilder(Path(read_parameter(node, "checkpoint")), settings.workspace)
    sensors = RosSensors(node, settings)

    def compute(request: ComputeFeatureField.Request, reply: ComputeFeatureField.Response) -> None:
        field = builder.build(sensors.observe(), request.with_features)
        reply.field = to_message(field, settings.robot.base_frame)

    sensors.wait_for_cameras()
    serve(node, ComputeFeatureField, SERVICE, compute)
