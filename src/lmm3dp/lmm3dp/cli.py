"""The `lmm3dp` command. It imports only the verb that is asked for, so that help is quick."""

import argparse
import ast
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

from lmm3dp_core.errors import ErrorCode, Lmm3dpError

COMMANDS = Path(__file__).parent / "commands"
ROS_MODULES = {"ament_index_python", "lmm3dp_interfaces", "rclpy", "sensor_msgs", "std_srvs"}
WITH_SUBCOMMANDS = {"memory"}
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except Lmm3dpError as error:
        print(error, file=sys.stderr)
        return 1
    except OSError as error:
        if error.filename is None:
            raise
        print(f"{ErrorCode.BAD_FILE.name}: {error.filename}: {error.strerror}.", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        for note in getattr(interrupt, "__notes__", ())[:1]:  # the innermost says the most
            print(note, file=sys.stderr)
        return INTERRUPTED


def _run(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="lmm3dp")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for path in sorted(COMMANDS.glob("[!_]*.py")):
        summary = ast.get_docstring(ast.parse(path.read_bytes()))
        verbs.add_parser(path.stem, help=summary, description=summary)
    verb = parser.parse_args(argv[:1]).verb
    try:
        command = importlib.import_module(f"lmm3dp.commands.{verb}")
        command.add_arguments(verbs.choices[verb])
        own = verbs.choices[verb]
        # So that name:=value may follow an option. argparse cannot do that with subcommands.
        parse = own.parse_args if verb in WITH_SUBCOMMANDS else own.parse_intermixed_args
        return int(command.run(parse(argv[1:])))
    except ModuleNotFoundError as error:
        if error.name not in ROS_MODULES:
            raise
        raise Lmm3dpError(
            ErrorCode.NODE_UNAVAILABLE,
            f"`{verb}` needs ROS 2. Use ./run {verb} in a checkout, or source a built workspace.",
        ) from None
