"""The viewer node: the graph in a browser, as a client of its public interfaces."""

from rclpy.node import Node

from lmm3dp_core.ros import read_parameter, read_settings, run_node
from lmm3dp_web.ros import open_site
from lmm3dp_web.site import Site


def main() -> int:
    return run_node("viewer", _serve)


def _serve(node: Node) -> Site:
    site = open_site(node, read_settings(node), int(read_parameter(node, "viewer_port")))
    node.get_logger().info(f"The live view is at {site.url}")
    return site
