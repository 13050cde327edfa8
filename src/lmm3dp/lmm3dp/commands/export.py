"""Write a skill's demonstrations as a LeRobot data set."""

import argparse
import sys
from pathlib import Path

from lmm3dp.launch_arguments import bad_argument
from lmm3dp_core.advice import command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("skill", metavar="SKILL", help="a taught skill, or with a / a folder of demonstrations")
    add("--to", choices=["lerobot"], default="lerobot", help="the format")
    add("--out", type=Path, required=True, metavar="DIR", help="a new folder")
    add("--keyframes", action="store_true", help="one frame a keyframe, and not the whole takes")
    add("--no-depth", action="store_true", help="for a policy that takes only colour, as ACT does")


def run(args: argparse.Namespace) -> int:
    from lmm3dp.teaching.collection import Collection
    from lmm3dp_learning.demonstration import find_demonstrations, load_outline, load_timeline
    from lmm3dp_learning.intake import camera_grids
    from lmm3dp_learning.lerobot.exporting import export

    root = Path(args.skill) if "/" in args.skill else Collection(args.skill).root
    if not (folders := list(find_demonstrations(root))):
        record = command("record", "SKILL" if "/" in args.skill else root.name)
        raise bad_argument(f"{root} holds no demonstration. Make some with {record}.")
    if args.out.exists() and (args.out.is_file() or any(args.out.iterdir())):
        raise bad_argument(f"{args.out} is not empty. Give --out a new folder.")
    cameras = list(camera_grids(folders))
    unfilmed = [each for each in folders if set(cameras) - set(load_outline(each).filmed)]
    if unfilmed and not args.keyframes:
        print(f"{unfilmed[0]} has no video, so the keyframes alone are exported.", file=sys.stderr)
    whole = not (unfilmed or args.keyframes)
    export(folders, cameras, args.out.resolve(), whole=whole, depth=not args.no_depth)
    for folder in folders if whole else ():
        for problem in line.problems() if (line := load_timeline(folder)) else ():
            print(f"Warning: {folder}: {problem}.", file=sys.stderr)
    if not whole and any(each.stroke for f in folders for each in load_outline(f).keyframes):
        print("Warning: a frame cannot hold a stroke, so each has only its end.", file=sys.stderr)
    print(f"{args.out} holds {len(folders)} episodes of {'whole takes' if whole else 'keyframes'}.")
    return 0
