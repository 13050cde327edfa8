"""The last step of an FR3's bring-up: sets the reflex's thresholds, then starts the controller."""

import sys
from threading import Event

from rclpy.node import Node

from franka_msgs.srv import SetFullCollisionBehavior
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import ServiceLink, call_service, read_parameter, spinning_node
from lmm3dp_core.settings import Reflex
from lmm3dp_core.signals import interrupt_once
from lmm3dp_executor.ros.controllers import STEP_TIMEOUT, Controllers, await_servers

THRESHOLDS = "/service_server/set_full_collision_behavior"


def main() -> int:
    interrupt_once()
    try:
        with spinning_node("start_arm", sys.argv) as node:
            text = read_parameter(node, "reflex")
            reflex = Reflex.model_validate_json(text) if text else None
            start_arm(node, Controllers(node, read_parameter(node, "controller")), reflex)
            node.get_logger().info("The arm's controller is active.")
    except KeyboardInterrupt:
        pass
    except Lmm3dpError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


def start_arm(node: Node, controllers: Controllers, reflex: Reflex | None) -> None:
    """If the robot refuses the thresholds, no controller starts."""
    if reflex:
        link = ServiceLink(node, SetFullCollisionBehavior, THRESHOLDS)
        await_servers(link)
        reply = call_service(link, to_request(reflex), Event(), STEP_TIMEOUT)
        if not reply.success:
            raise Lmm3dpError(
                ErrorCode.CONTROLLER_FAILED,
                f"The robot refused the reflex's thresholds: {reply.error.rstrip('.')}. Release "
                "the stop button, choose Execution in Desk, and start the graph again.",
            )
    controllers.hand_to(controllers.holding)


def to_request(reflex: Reflex) -> SetFullCollisionBehavior.Request:
    """Only the upper thresholds lock the arm. The lower ones set a flag that nothing here reads."""
    limits = {"torque": reflex.joint_torques, "force": (reflex.force,) * 3 + (reflex.moment,) * 3}
    return SetFullCollisionBehavior.Request(
        **{
            f"{bound}_{kind}_thresholds_{phase}": [float(value) for value in values]
            for kind, values in limits.items()
            for bound in ("lower", "upper")
            for phase in ("acceleration", "nominal")
        }
    )
