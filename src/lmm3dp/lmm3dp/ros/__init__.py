"""The command line's side of the graph."""

from lmm3dp.ros.tasks import filming, print_result, read_true_scene, send_task, wait_for_graph

__all__ = ["filming", "print_result", "read_true_scene", "send_task", "wait_for_graph"]
