"""A client that knows only rclpy and the action. Prints what it received, as JSON."""

import json
import sys

import rclpy
from rclpy.action import ActionClient

from lmm3dp_interfaces.action import RunTask

rclpy.init()
node = rclpy.create_node("plain_client")
client = ActionClient(node, RunTask, "/run_task")
assert client.wait_for_server(60)
steps_announced = []
accepted = client.send_goal_async(
    RunTask.Goal(instruction=sys.argv[1]),
    lambda message: steps_announced.append(message.feedback.step),
)
rclpy.spin_until_future_complete(node, accepted, timeout_sec=60)
ended = accepted.result().get_result_async()
rclpy.spin_until_future_complete(node, ended, timeout_sec=200)
result = ended.result().result
fields = {name: getattr(result, name) for name in result.get_fields_and_field_types()}
print(json.dumps({"status": ended.result().status, "announced": steps_announced, **fields}))
