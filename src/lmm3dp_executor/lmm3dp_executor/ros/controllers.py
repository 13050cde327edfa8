"""Which controller has the arm: the one that holds it, or the one that yields to a hand."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Event

from rclpy.node import Node

from controller_manager_msgs.srv import ListControllers, SwitchController
from lmm3dp_core.advice import command
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.ros import ActionLink, ServiceLink, call_service, wait_until

GRAVITY_COMPENSATION = "gravity_compensation_example_controller"
DISCOVERY_TIME, STEP_TIMEOUT = 10.0, 15.0


class Controllers:
    """`holding` is the name of the arm's trajectory controller."""

    def __init__(self, node: Node, holding: str) -> None:
        self._node, self.holding = node, holding
        self._list = ServiceLink(node, ListControllers, "/controller_manager/list_controllers")
        self._switch = ServiceLink(node, SwitchController, "/controller_manager/switch_controller")

    def states(self) -> dict[str, str]:
        """Of each loaded controller: unconfigured, inactive or active."""
        await_servers(self._list, self._switch)
        listing = call_service(self._list, ListControllers.Request(), Event(), STEP_TIMEOUT)
        return {each.name: each.state for each in listing.controller}

    def in_command(self) -> str | None:
        """The controller that has the arm. None has after a reflex."""
        states = self.states()
        active = (name for name in self._rivals if states.get(name) == "active")
        return next(active, None)

    def hand_to(self, name: str | None, along_with: Iterable[str] = ()) -> None:
        """In one cycle of the control loop, so that the arm is never between two controllers."""
        states = self.states()
        if name and name not in states:
            raise Lmm3dpError(
                ErrorCode.CONTROLLER_FAILED,
                f"The controller {name} is not loaded. Restart the graph, or with a driver that "
                f"you start yourself, run `ros2 run controller_manager spawner {name} --inactive`.",
            )
        wanted = [*along_with, *filter(None, [name])]
        request = SwitchController.Request(
            activate_controllers=[each for each in wanted if states.get(each) == "inactive"],
            deactivate_controllers=[
                each for each in self._rivals if each != name and states.get(each) == "active"
            ],
            strictness=SwitchController.Request.STRICT,
        )
        reply = call_service(self._switch, request, Event(), STEP_TIMEOUT)
        # Its `ok` tells of the request, and not of a controller that has dropped out since.
        if (found := self.in_command()) != name:
            problem = f"{name} did not start" if name else f"{found} did not stop"
            reason = "" if reply.ok else f": {reply.message.strip().rstrip('.') or 'refused'}"
            raise Lmm3dpError(
                ErrorCode.CONTROLLER_FAILED,
                f"{problem}{reason}. Clear what the arm has met, release the stop button, and run "
                f"{command('recover')}.",
            )

    @contextmanager
    def yielding(self, let_go: Callable[[], None]) -> Iterator[None]:
        """Within the block, a person can lead the arm. However that ends, it is then held.

        `let_go` returns once that person has stepped back. An error does not wait for it.
        """
        try:
            self.hand_to(GRAVITY_COMPENSATION)
            yield
            let_go()
        finally:
            try:
                self.hand_to(self.holding)
            except Lmm3dpError as error:  # no reason to lose what was shown
                self._node.get_logger().error(error.message)

    def stop_yielding(self) -> None:
        """Leaves alone an arm that is held or locked, and one with no controller manager."""
        if self._list.server_is_ready() and self.in_command() == GRAVITY_COMPENSATION:
            self.hand_to(self.holding)

    @property
    def _rivals(self) -> tuple[str, str]:
        return self.holding, GRAVITY_COMPENSATION


def await_servers(*links: ServiceLink | ActionLink) -> None:
    for link in links:
        if not wait_until(link.server_is_ready, DISCOVERY_TIME):
            raise Lmm3dpError(
                ErrorCode.NODE_UNAVAILABLE,
                f"{link.name} does not answer. franka_ros2 and the simulator offer it; "
                "with another driver, use its own tools.",
            )
