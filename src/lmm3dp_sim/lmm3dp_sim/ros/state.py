"""What a Franka driver reports: its description, joints, transforms and the external force.

The simulator adds its own time.
"""

from builtin_interfaces.msg import Time
from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState, TimeReference
from std_msgs.msg import String

from lmm3dp_core.robot_clock import SIMULATED_TIME, TICK
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros.messages import LATCHED, to_transform_stamped
from lmm3dp_core.settings import JOINT_STATES, RobotProfile
from lmm3dp_core.urdf import TCP, link_name, to_urdf
from lmm3dp_sim.franka import CONTROL_PERIOD
from lmm3dp_sim.world import World
from tf2_msgs.msg import TFMessage

STEPS_PER_TICK = round(TICK / CONTROL_PERIOD)
STEPS_PER_JOINT_STATE = 3  # about the driver's 30 Hz
STEPS_PER_WHOLE_ARM = 9  # the links other than the hand are only looked at


class StateBroadcaster:
    def __init__(self, node: Node, world: World, robot: RobotProfile) -> None:
        self._node, self._world, self._robot = node, world, robot
        self._kinematics, self._steps = RobotModel(robot), 0
        self._stuck: JointState | None = None
        self._joints = [
            node.create_publisher(JointState, topic, 10)
            for topic in {JOINT_STATES, *robot.joint_state_topics}
        ]
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._wrench = node.create_publisher(
            WrenchStamped, robot.wrench_topic or "~/wrench", best_effort
        )
        self._time = node.create_publisher(TimeReference, SIMULATED_TIME, 100)
        description = node.create_publisher(String, "/robot_description", LATCHED)
        description.publish(String(data=to_urdf(robot)))

    def set_stale(self, stale: bool) -> None:
        """An injected fault: one joint state is repeated, stamp and all."""
        self._stuck = self._joint_message() if stale else None

    def publish(self) -> None:
        """After each control step. Builds no message that nobody would read."""
        self._steps += 1
        if not self._steps % STEPS_PER_TICK:
            self._time.publish(self._time_message())
        if self._wrench.get_subscription_count():
            self._wrench.publish(self._wrench_message())
        if self._steps % STEPS_PER_JOINT_STATE:
            return
        for publisher in self._joints:
            if publisher.get_subscription_count():
                publisher.publish(self._stuck or self._joint_message())
        if self._tf.get_subscription_count():
            self._tf.publish(self._tf_message())

    def _time_message(self) -> TimeReference:
        whole, part = divmod(self._steps * round(CONTROL_PERIOD * 1e9), 10**9)
        message = TimeReference(time_ref=Time(sec=whole, nanosec=part), source="simulator")
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message

    def _wrench_message(self) -> WrenchStamped:
        message = WrenchStamped()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.header.frame_id = self._robot.base_frame
        force = message.wrench.force
        force.x, force.y, force.z = self._world.arm.reported_force.tolist()
        return message

    def _joint_message(self) -> JointState:
        arm, finger = self._world.arm, self._world.gripper.width / 2
        message = JointState(
            name=[*self._robot.joints, *self._robot.finger_joints],
            position=[*arm.positions.tolist(), finger, finger],
            velocity=[*arm.velocities.tolist(), 0.0, 0.0],
        )
        message.header.stamp = self._node.get_clock().now().to_msg()
        return message

    def _tf_message(self) -> TFMessage:
        """Every link as a child of the base."""
        robot, state = self._robot, self._world.robot_state()
        if self._steps % STEPS_PER_WHOLE_ARM:
            links = {"hand": self._kinematics.tcp_pose(state.joints) @ robot.hand_in_tcp}
        else:
            links = self._kinematics.link_poses(state) | {
                TCP: self._kinematics.tcp_pose(state.joints)
            }
            del links["link0"]
        stamp = self._node.get_clock().now().to_msg()
        return TFMessage(
            transforms=[
                to_transform_stamped(pose, robot.base_frame, link_name(body, robot), stamp)
                for body, pose in links.items()
            ]
        )
