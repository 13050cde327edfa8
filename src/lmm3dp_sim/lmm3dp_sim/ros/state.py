"""What a Franka driver reports: joints, the hand's transform and the external force."""

from geometry_msgs.msg import WrenchStamped
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState

from lmm3dp_core.geometry import Pose
from lmm3dp_core.robot_model import RobotModel
from lmm3dp_core.ros.messages import to_transform_stamped
from lmm3dp_core.ros.robot_state import JOINT_STATES
from lmm3dp_core.settings import RobotProfile
from lmm3dp_sim.world import World
from tf2_msgs.msg import TFMessage

STEPS_PER_JOINT_STATE = 3  # about the driver's 30 Hz
HAND_IN_TCP = Pose.from_xyzw([0, 0, -0.1034])


class StateBroadcaster:
    def __init__(self, node: Node, world: World, robot: RobotProfile) -> None:
        self._node, self._world, self._robot = node, world, robot
        self._kinematics, self._steps = RobotModel(), 0
        self._joints = node.create_publisher(JointState, JOINT_STATES, 10)
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        best_effort = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._wrench = node.create_publisher(WrenchStamped, robot.wrench_topic, best_effort)

    def publish(self) -> None:
        """After each control step. Builds no message that nobody would read."""
        self._steps += 1
        if self._wrench.get_subscription_count():
            self._wrench.publish(self._wrench_message())
        if self._steps % STEPS_PER_JOINT_STATE:
            return
        if self._joints.get_subscription_count():
            self._joints.publish(self._joint_message())
        if self._tf.get_subscription_count():
            self._tf.publish(self._tf_message())

    def _wrench_message(self) -> WrenchStamped:
        message = WrenchStamped()
        message.header.stamp = self._node.get_clock().now().to_msg()
        message.header.frame_id = self._robot.base_frame
        force = message.wrench.force
        force.x, force.y, force.z = self._world.arm.external_force.tolist()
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
        hand = self._kinematics.tcp_pose(self._world.arm.positions) @ HAND_IN_TCP
        robot = self._robot
        stamp = self._node.get_clock().now().to_msg()
        return TFMessage(
            transforms=[to_transform_stamped(hand, robot.base_frame, robot.hand_frame, stamp)]
        )
