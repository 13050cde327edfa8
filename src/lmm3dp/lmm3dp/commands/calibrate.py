"""Find both cameras' poses from a ChArUco board. Without robot:=franka, rehearse in simulation."""

import argparse
import io
import os
import sys
from pathlib import Path
from threading import Event

import numpy as np
from PIL import Image

from lmm3dp import graph
from lmm3dp.arguments import add_launch_arguments
from lmm3dp.calibrating import Calibration
from lmm3dp.launch_arguments import bad_argument, calibration_file, resolve_private, settings_of
from lmm3dp.private_domain import private_domain
from lmm3dp.processes import running
from lmm3dp.ros.calibration import calibrate_cell
from lmm3dp_cameras.calibration import check_writable, save_calibration
from lmm3dp_core.board import SQUARE, board_image
from lmm3dp_core.errors import ErrorCode, Lmm3dpError
from lmm3dp_core.files import write_atomically
from lmm3dp_core.ros import spinning_node
from lmm3dp_core.settings import HAND_CAMERA
from lmm3dp_core.signals import interrupt_once

PIXELS_PER_SQUARE, INCH = 600, 0.0254
SMALLEST_SQUARE, LARGEST_SQUARE = 0.01, 0.2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_launch_arguments(parser)
    add = parser.add_argument
    add("--print-board", type=Path, metavar="PDF", help="only write the board, to print on A3")
    add("--square", type=float, default=SQUARE, metavar="M", help=f"as printed ({SQUARE} metres)")
    add("--yes", action="store_true", help="move the real arm without asking")


def run(args: argparse.Namespace) -> int:
    if args.print_board:
        return _write_board(args.print_board)
    if not SMALLEST_SQUARE <= args.square <= LARGEST_SQUARE:
        raise bad_argument(f"--square is in metres, from {SMALLEST_SQUARE} to {LARGEST_SQUARE}.")
    given = graph.parse(args.arguments)
    arguments = graph.resolve(given)
    if HAND_CAMERA not in settings_of(arguments).cameras:
        raise bad_argument(f"This robot has no {HAND_CAMERA} camera, which calibration needs.")
    check_writable(calibration_file(arguments))
    interrupt_once()
    if arguments["robot"] == "sim":
        found = _rehearse(resolve_private(given | {"board": "true"}), args.square)
    else:
        found = _on_the_robot(arguments, args.square, args.yes)
    for name, residual in found.solution.residuals.items():
        print(f"{name}: {found.solution.views[name]} views, residual {residual:.2f} pixels")
    path = calibration_file(arguments)
    save_calibration(path, found.links, found.solution.residuals)
    print(f"Wrote {path}")
    return 0


def _write_board(path: Path) -> int:
    page = io.BytesIO()
    image = Image.fromarray(board_image(PIXELS_PER_SQUARE)).convert("1")
    image.save(page, "PDF", resolution=PIXELS_PER_SQUARE * INCH / SQUARE)
    write_atomically(path, page.getvalue())
    print(f"Wrote {path}. Print it at 100% on A3, glue it to something flat, and measure a square.")
    return 0


def _on_the_robot(arguments: dict[str, str], square: float, confirmed: bool) -> Calibration:
    if not confirmed:
        print("The hand will swing about 20 cm around where it is. Type yes to go on:", flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise Lmm3dpError(ErrorCode.CANCELLED, "Nothing has moved.")
    os.environ.update(graph.environment(arguments))
    with spinning_node("lmm3dp_calibrate") as node:
        return calibrate_cell(node, settings_of(arguments), square, Event())


def _rehearse(arguments: dict[str, str], square: float) -> Calibration:
    """In a simulator of its own, after which the judge says how far off the result is."""
    from lmm3dp_sim.scenario import starting_scenario
    from lmm3dp_sim.world import World

    settings, seed = settings_of(arguments), int(arguments["seed"])
    print(f"Simulating with seed:={seed}. For a real arm, add robot:=franka.", flush=True)
    arguments |= {"nodes": "arm"}
    graph.check_startable(arguments)
    with (
        private_domain(),
        running(graph.nodes(arguments)) as died,
        spinning_node("lmm3dp_calibrate") as node,
    ):
        found = calibrate_cell(node, settings, square, died)
    scene = starting_scenario(arguments["scenario"], arguments["kitchen"], seed, with_board=True)
    cameras = World(settings, scene, seed, with_board=True).cameras
    for name, pose in found.solution.optical.items():
        true = cameras.true_pose(name)
        shift, turn = 1000 * pose.distance_to(true), np.degrees(pose.angle_to(true))
        print(f"{name}: {shift:.2f} mm and {turn:.3f} degrees from the simulator's true pose")
    return found
